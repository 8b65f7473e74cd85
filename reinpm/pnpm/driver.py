"""Run pnpm in a project, with our settings, our deadline and our errors."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from reinpm.base.reporter import SILENT, Reporter
from reinpm.pnpm import settings
from reinpm.pnpm.executable import find_pnpm
from reinpm.pnpm.failures import (
    RELOCK,
    STALE_LOCK,
    PnpmFailure,
    explain,
    no_answer,
    without_secrets,
)
from reinpm.pnpm.git import Credential, Git, locked_as_typed, remote_url
from reinpm.pnpm.settings import Flags
from reinpm.system.files import remove_tree, write_file
from reinpm.system.process import supervise, timeout
from scopes.locations import repository_root
from scopes.lockfile import LOCK_FILE
from scopes.receipt import committed_files

# pnpm will not change a `node_modules` that another version, store or layout has made.
_FOREIGN_LAYOUT = r"UNEXPECTED_(VIRTUAL_)?STORE|_DIFF\b|MODULES_BREAKING|DEPS_CONFLICT|MODULES_YAML"


class Pnpm:
    """pnpm for one command. The `.npmrc` of the repository around `cwd`, if given, is in force."""

    def __init__(
        self,
        cwd: str | None,
        reporter: Reporter = SILENT,
        flags: Flags | None = None,
        credentials: Sequence[Credential] = (),
    ) -> None:
        self.reporter = reporter
        self.flags = flags or Flags()
        self._credentials = credentials
        self._git = Git(credentials)
        npmrc = f"{repository_root(cwd) or cwd}/.npmrc" if cwd else ""
        self.npmrc = npmrc if os.path.isfile(npmrc) else None

    def run(
        self, project: str, args: Sequence[str], failed: str, specs: Iterable[str] = (), **how: str
    ) -> str:
        """Run a subcommand in a folder and return its output. An error begins with `failed`."""
        options = settings.arguments(self.flags, **how)
        with self._npmrc_in(project):
            return self._output([self._executable, *args, *options], project, failed, specs)

    def install(
        self, project: str, specs: Iterable[str], failed: str, frozen: bool = False
    ) -> None:
        """Make a project's `node_modules`, and unless `frozen` its lock file, fit its `specs`."""
        specs = list(specs)
        args = ["install", f"--{'' if frozen else 'no-'}frozen-lockfile", "--reporter=ndjson"]
        how = {}
        # Plain pnpm locks with this setting on, and such a lock file passes only with it.
        if frozen and b"autoInstallPeers: true" in committed_files(project)[1]:
            how["auto_install_peers"] = "true"
        try:
            self.run(project, args, failed, specs, **how)
        except PnpmFailure as failure:
            if not failure.said and failure.why == no_answer():
                # pnpm names a server only once it gives up; with no git at work, it is this one.
                registry = self.run(project, ["config", "get", "registry"], failed).strip()
                said = without_secrets(f"the registry is {registry}")
                raise PnpmFailure(failed, failure.why, failure.hint, said) from None
            if not re.search(_FOREIGN_LAYOUT, failure.said):
                raise
            forget_layout(project)
            self.run(project, args, failed, specs, **how)
        lock = committed_files(project)[1].decode(errors="replace")
        if not frozen and (mended := locked_as_typed(lock, specs)) != lock:
            write_file(f"{project}/{LOCK_FILE}", mended.encode())

    def restore(self, project: str, specs: Iterable[str], failed: str, frozen: bool) -> None:
        """Install what the lock file names. Unless `frozen`, one that is behind is brought up."""
        # Frozen, pnpm would read past the marks of a merge, and leave them in the file.
        if re.search(rb"(?m)^<{7}", committed_files(project)[1]):
            if frozen:
                raise PnpmFailure(failed, "the lock file has a merge conflict", RELOCK)
            self.install(project, specs, failed)
            return
        try:
            self.install(project, specs, failed, frozen=True)
        except PnpmFailure as failure:
            if frozen or not re.search(STALE_LOCK, failure.said):
                raise
            self.install(project, specs, failed)

    def check_flags(self) -> None:
        """Have pnpm judge the user's options, though there is nothing to install."""
        with tempfile.TemporaryDirectory(prefix="rein-") as project:
            write_file(f"{project}/package.json", b"{}")
            self.install(project, (), "cannot install")

    def refs(self, spec: str, failed: str) -> dict[str, str]:
        """The commit of a git source's `HEAD`, and of each branch and tag by its full name."""
        wanted = ["HEAD", "refs/heads/*", "refs/tags/*"]
        listing = self._output(
            ["git", "ls-remote", "--", remote_url(spec), *wanted], "/", failed, ()
        )
        # An annotated tag comes twice: as itself, then with `^{}` as its commit.
        return {ref: commit for commit, ref in re.findall(r"(?m)^(\w+)\t([^^\n]+)", listing)}

    def tags(self, spec: str, failed: str) -> list[str]:
        """The tags of a git source."""
        refs = self.refs(spec, failed)
        return [ref.removeprefix("refs/tags/") for ref in refs if ref.startswith("refs/tags/")]

    @cached_property
    def _executable(self) -> str:
        return find_pnpm(self.reporter)

    def _output(self, command: list[str], folder: str, failed: str, specs: Iterable[str]) -> str:
        environment = self._git.environment(settings.environment(self.npmrc), specs)
        for origin, basic in self._credentials:
            environment[f"npm_config_{origin.partition(':')[2]}/:_auth"] = basic
        done = supervise(command, folder, environment, timeout())
        if done.code != 0:
            raise explain(failed, done)
        return done.stdout

    @contextmanager
    def _npmrc_in(self, project: str) -> Iterator[None]:
        # By a link: as `userconfig`, it would replace the user's own, and could run a command.
        link = f"{project}/.npmrc"
        if self.npmrc is None or os.path.lexists(link):
            yield
            return
        os.symlink(os.path.relpath(self.npmrc, os.path.realpath(project)), link)
        try:
            yield
        finally:
            os.unlink(link)


def forget_layout(project: str) -> None:
    """Remove what pnpm made in `node_modules`, so that its next run builds all of it afresh."""
    for name in (".pnpm", ".modules.yaml", ".pnpm-workspace-state-v1.json", ".bin"):
        remove_tree(f"{project}/node_modules/{name}")
