"""Choose the pnpm to run: the user's choice, else the pinned one, else the one on PATH."""

import os
import shutil

from reinpm.base import codes
from reinpm.base.errors import ReinError
from reinpm.base.reporter import Reporter
from reinpm.pnpm import pinned
from reinpm.pnpm.settings import environment
from reinpm.system.config import config_path, read_config
from reinpm.system.process import supervise, timeout

OLDEST = "10"


def find_pnpm(reporter: Reporter) -> str:
    """The path of pnpm. The first call on a machine fetches the pinned one."""
    if chosen := os.environ.get("REIN_PNPM"):
        return _chosen(chosen, "REIN_PNPM")
    if chosen := read_config().pnpm:
        return _chosen(chosen, f"`pnpm` in {config_path()}")
    binary = pinned.location()
    try:
        if not os.access(binary, os.X_OK):
            pinned.fetch(binary, reporter)
    except (ReinError, OSError) as failure:
        return _on_path(str(failure), reporter)
    return binary


def version_of(pnpm: str) -> str:
    """What a pnpm says that its version is; empty if it does not run."""
    done = supervise([pnpm, "--version"], "/", environment(), timeout())
    return done.stdout.strip() if done.code == 0 else ""


def _chosen(command: str, setting: str) -> str:
    found = shutil.which(os.path.expanduser(command))
    if found is None:
        raise ReinError(
            codes.TOOL_MISSING,
            f"{setting} is `{command}`, which is not a program that can be run",
            f"give the path of pnpm {OLDEST} or later, or unset it to let rein fetch its own",
        )
    return os.path.abspath(found)


def _on_path(cause: str, reporter: Reporter) -> str:
    from packaging.version import InvalidVersion, Version

    found = shutil.which("pnpm")
    lack = "there is no pnpm on PATH"
    if found:
        version = version_of(os.path.abspath(found))
        try:
            if Version(version) >= Version(OLDEST):
                reporter.progress(f"using {found}: {cause}")
                return os.path.abspath(found)
            lack = f"{found} is pnpm {version}, older than {OLDEST}"
        except InvalidVersion:
            lack = f"{found} does not run"
    mend = "mend that" if shutil.which("npm") else "install npm (it comes with Node.js)"
    raise ReinError(
        codes.TOOL_MISSING,
        f"rein needs pnpm to install: {lack}, and {cause}",
        f"{mend} and try again; or put pnpm {OLDEST} or later on PATH, or set REIN_PNPM to one",
    )
