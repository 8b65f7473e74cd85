"""Fetch the one pnpm that `rein` is tested with: a native binary, checked against its hash."""

import os
import shutil
import sys

from reinpm.base import codes
from reinpm.base.errors import ReinError
from reinpm.base.reporter import Reporter
from reinpm.pnpm.failures import without_secrets
from reinpm.system.caches import cache_path
from reinpm.system.durable import flush
from reinpm.system.integrity import integrity_of
from reinpm.system.locking import folder_lock
from reinpm.system.process import supervise, timeout

VERSION = "12.31.0"

_SHA512 = {
    "darwin-arm64": "3lh5EZ3/x7mqcmhMcPeQNesUEP7cshw/xi2hiC7Agsv0MtFXaDuEYXSBafADmVjh"
    "04zKNQSbDoM3sLvnujHSiw==",
    "darwin-x64": "n42JtIdYRR2a+hjSscRH18q0igZPhr5mX8DOyRpRBX48pRwgRftlarqQwZZQ4eta"
    "dE17+NHJX3rlS77940fWCQ==",
    "linux-arm64": "zsHXvsTqMDcydOY6DGD4JeNqWJD74IGPk+UodofXCAqBQza1BKnatmJJgoryqP6M"
    "spnc4+cIdGXSlykB4mwbHg==",
    "linux-arm64-musl": "LNjpKM5x3Nu2LqIHfn1QBD6CssAPcpUeOlnwPW8+hTEl9SXm+X0GIm749YiI4e8Z"
    "EKCvUgnkJCtNjA3CRCMAlg==",
    "linux-x64": "FbXjzFxWxRxmNgeD6M6/YIHQuA+z3/hyvlPqCvrfe8aN0vekv+QUp7FrutIwqd2i"
    "qhOSuZWQHCTulRdCV/Qz6g==",
    "linux-x64-musl": "50WiKd0HLE2qx21OzK+l1WBGOxJJlyE7d/Cg++UH6WLxIxptK7RNbHbF7pgz0qXt"
    "OtZP5pUKLf/W1CpK3iRlMg==",
}


def package() -> str:
    """The npm package that holds the binary for this machine."""
    return f"@pnpm/exe.{_platform()}"


def location() -> str:
    """Where the binary is kept, in the user's cache."""
    return cache_path(f"pnpm-{VERSION}-{os.uname().machine}/pnpm")


def fetch(binary: str, reporter: Reporter) -> None:
    """Put the binary at its location, through npm, so that the user's registry and proxy apply."""
    import tempfile

    if _platform() not in _SHA512:
        raise ReinError(codes.TOOL_MISSING, f"pnpm {VERSION} has no binary for {_platform()}")
    if not shutil.which("npm"):
        raise ReinError(codes.TOOL_MISSING, "npm, which would fetch it, is not on PATH")
    folder = os.path.dirname(binary)
    with folder_lock(folder, reporter, "fetch pnpm"):
        if os.access(binary, os.X_OK):
            return
        for leftover in os.listdir(folder):
            shutil.rmtree(f"{folder}/{leftover}", ignore_errors=True)
        reporter.notice(f"fetching pnpm {VERSION}; this happens once")
        with tempfile.TemporaryDirectory(dir=folder) as download:
            _unpack(_download(download), f"{download}/pnpm")
            flush(f"{download}/pnpm")  # or a power cut could leave an empty one for good
            os.rename(f"{download}/pnpm", binary)


def _download(folder: str) -> str:
    command = ["npm", "pack", f"{package()}@{VERSION}", "--ignore-scripts", "--loglevel=error"]
    # The prefix keeps npm from taking a folder above for its project.
    command += [f"--prefix={folder}", f"--pack-destination={folder}", "--no-dry-run"]
    command += ["--fetch-retries=0", f"--fetch-timeout={timeout() * 1000:.0f}"]
    # npm gives up on a silent server by itself, and says nothing while a slow one sends.
    done = supervise(command, folder, os.environ, patience=15 * timeout())
    if done.code != 0 or not os.listdir(folder):
        lines = [line.removeprefix("npm error ") for line in done.stderr.splitlines()]
        cause = next((line for line in lines if "://" in line), " ".join(lines[:2]))
        raise ReinError(
            codes.FETCH_FAILED,
            f"npm could not fetch it: {without_secrets(cause) or 'it gave no reason'}",
        )
    return f"{folder}/{os.listdir(folder)[0]}"


def _unpack(tarball: str, binary: str) -> None:
    import tarfile

    with open(tarball, "rb") as file:
        integrity = integrity_of(file)
    if integrity != f"sha512-{_SHA512[_platform()]}":
        raise ReinError(
            codes.INTEGRITY, f"the registry's {package()} does not match its pinned sha512"
        )
    with tarfile.open(tarball) as archive, open(binary, "wb") as file:
        member = archive.extractfile("package/pnpm")
        assert member
        shutil.copyfileobj(member, file)
        file.flush()
        os.fsync(file.fileno())
    os.chmod(binary, 0o755)


def _platform() -> str:
    import platform

    machine = platform.machine().lower()
    processor = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}.get(machine, machine)
    musl = sys.platform == "linux" and platform.libc_ver()[0] != "glibc"
    return f"{sys.platform}-{processor}{'-musl' if musl else ''}"
