"""The author's own git repository: start it, read its state and releases, and tag it."""

import os
from typing import NamedTuple

from reinpm.base import codes
from reinpm.base.errors import ReinError, listed
from reinpm.system.git import run_git


def start_repository(folder: str) -> str:
    """Make a folder a repository, and return it."""
    run_git(folder, "init", "--quiet")
    return folder


class Repository(NamedTuple):
    """A repository, as seen from the folder of a program in it."""

    root: str
    folder: str

    @property
    def inside(self) -> str:
        """The program's path from the root; empty at the root."""
        return self.folder.removeprefix(self.root).strip("/")

    def tracks_program(self) -> bool:
        """Whether the last commit holds any of the program's files."""
        born = run_git(self.folder, "rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--")
        return bool(born) and self.holds_program(born)

    def check_clean(self) -> None:
        """Refuse a program whose files differ from the last commit. What it fetched is not its."""
        paths = ".", ":(exclude)node_modules"
        options = "--porcelain", "-z", "--no-renames", "--untracked-files=all"
        entries = run_git(self.folder, "status", *options, "--", *paths).split("\0")
        if files := [os.path.relpath(entry[3:], self.inside or ".") for entry in entries if entry]:
            message = f"cannot publish: the work tree has uncommitted changes to {listed(files)}"
            raise ReinError(
                codes.NOT_PUBLISHABLE, message, "commit them, or put them aside with `git stash -u`"
            )

    def commit(self, revision: str = "HEAD") -> str:
        return run_git(self.folder, "rev-parse", "--verify", f"{revision}^{{commit}}")

    def tags(self) -> list[str]:
        return run_git(self.folder, "tag", "--list", "--no-column").split()

    def holds_program(self, commit: str) -> bool:
        return bool(run_git(self.folder, "ls-tree", commit))

    def remote(self) -> str:
        """The name of the remote that a release is most likely pushed to."""
        remotes = run_git(self.folder, "remote").split()
        return "origin" if "origin" in remotes or not remotes else remotes[0]

    def tag(self, name: str, commit: str, message: str) -> None:
        run_git(self.folder, "tag", "--annotate", f"--message={message}", name, commit)
