"""Release a program as a `vX.Y.Z` tag on the last commit. Nothing is pushed."""

import os
import shlex
from urllib.parse import quote

from reinpm.authoring.repository import Repository
from reinpm.base import codes
from reinpm.base.errors import ReinError
from reinpm.registry.sources import SourceRequest, parse_source
from resolver.versions import tagged_versions
from scopes.catalog import Program
from scopes.locations import repository_root


class GitTag:
    registry: str | None = None

    def __init__(self, program: Program, version: str) -> None:
        root = repository_root(program.path)
        if root is None:
            hint = "run `git init` and commit the program, or publish it without --git"
            raise ReinError(
                codes.NOT_PUBLISHABLE,
                f"cannot tag `{program.name}`: it is in no git repository",
                hint,
            )
        self._repository = Repository(root, program.path)
        self._repository.check_clean()
        if not self._repository.tracks_program():
            raise ReinError(
                codes.NOT_PUBLISHABLE,
                f"cannot tag `{program.name}`: git ignores its files",
                "commit them",
            )
        self._commit = self._repository.commit()
        # Every tag counts, on whatever branch, as it does for `#semver:`.
        self._tags = tagged_versions(self._repository.tags())
        self.name, self.versions, self.tag = program.name, list(self._tags), f"v{version}"
        self.push: str | None = shlex.join(["git", "push", self._repository.remote(), self.tag])

    def request_for(self, version: str) -> SourceRequest | None:
        commit = self._repository.commit(f"refs/tags/{self._tags[version]}")
        return self._request(commit, version) if self._repository.holds_program(commit) else None

    def pack(self, scratch: str) -> SourceRequest:
        return self._request(self._commit, self.tag.removeprefix("v"))

    def release(self) -> None:
        self._repository.tag(self.tag, self._commit, f"{self.name} {self.tag}")

    def _request(self, commit: str, version: str) -> SourceRequest:
        root, inside = self._repository.root, self._repository.inside
        spec = f"git+file://{quote(os.fsencode(root))}#{commit}" + f"&path:/{inside}" * bool(inside)
        return parse_source(spec, root)._replace(shown=f"{self.name} {version}")
