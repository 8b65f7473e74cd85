"""The two places that a release can go: the npm registry, or a git tag."""

from typing import Protocol

from reinpm.authoring.destinations.git import GitTag
from reinpm.authoring.destinations.npm import NpmOptions, NpmRegistry
from reinpm.registry.sources import SourceRequest

__all__ = ["Destination", "GitTag", "NpmOptions", "NpmRegistry"]


class Destination(Protocol):
    """Making one refuses a program that cannot go there."""

    name: str
    versions: list[str]  # those that are there already
    registry: str | None
    tag: str
    push: str | None

    def request_for(self, version: str) -> SourceRequest | None:
        """The source of an earlier release; None if it was not of this program."""

    def pack(self, scratch: str) -> SourceRequest:
        """The source of exactly what would be released."""

    def release(self) -> None:
        """Release what was packed."""
