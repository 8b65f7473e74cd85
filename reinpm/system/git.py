"""Start git."""

import os
import subprocess

from reinpm.base import codes
from reinpm.base.errors import ReinError
from resolver.identity import without_credentials


def run_git(folder: str, *args: str) -> str:
    try:
        from git import Git  # GitPython looks for git as it loads
    except ImportError:
        raise ReinError(codes.TOOL_MISSING, "git cannot be run", "install git") from None
    reading = {"GIT_OPTIONAL_LOCKS": "0"}  # or `status` would rewrite the index
    code, stdout, stderr = Git(folder).execute(
        ["git", *args], with_extended_output=True, with_exceptions=False, env=reading
    )
    if code:
        message = f"`git {args[0]}` failed: {without_credentials(stderr)}"
        raise ReinError(codes.TOOL_FAILED, message, "mend what git names, and try again")
    return str(stdout)


def users_settings(keys: str) -> list[tuple[str, str]]:
    """The user's settings whose keys match a pattern. With no git there are none."""
    command = ["git", "config", "--null", "--get-regexp", keys]
    try:
        done = subprocess.run(command, cwd="/", stdin=subprocess.DEVNULL, capture_output=True)
    except FileNotFoundError:
        return []
    entries = (entry.partition("\n") for entry in os.fsdecode(done.stdout).split("\0"))
    return [(key, value) for key, _, value in entries]
