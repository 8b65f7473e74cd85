"""How a reader sees a pnpm project whole while a change to it is under way, or was cut short.

A change is decided the moment that its journal appears. Until the journal goes, the links and
files that it names may be the old ones or the new, so a reader takes them from the journal.
"""

import json
import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from scopes.arrived import Arrivals
from scopes.files import Unreadable, object_in
from scopes.receipt import (
    COMMITTED,
    RECEIPT,
    Committed,
    Files,
    committed_file,
    committed_files,
    drifted_between,
    file_bytes,
    programs_in,
    stay_inside,
)

FORMAT_VERSION = 1
PENDING = f"{RECEIPT}/pending"  # the journal, the new receipt and the new committed files
JOURNAL = f"{PENDING}/journal.json"
REPLACEABLE = (*COMMITTED, ".gitignore")


class Dropped(NamedTuple):
    """A package that goes. Files that differ from `files` by then are saved first."""

    name: str
    files: Files


class Journal(NamedTuple):
    """What is left to do once a change is decided. Paths are relative to the project."""

    replaces: Mapping[str, str]  # a file of the project, and the `digest` that it had
    links: Mapping[str, str | None]  # a link, and what it is to say; None if it goes
    placed: Sequence[str]  # the new slots, which nothing leads to before the links are set
    dropped: Mapping[str, Dropped]
    cleared: Sequence[str]  # what another tool had recorded of its own layout

    def to_bytes(self) -> bytes:
        return json.dumps({"version": FORMAT_VERSION, **self._asdict()}).encode()

    def still_replaces(self, project: str) -> list[str]:
        """Less the files that are in place already, or that someone has changed since."""
        return [
            name
            for name, was in self.replaces.items()
            if digest(committed_file(f"{project}/{name}")) == was
        ]


def digest(data: bytes) -> str:
    from hashlib import sha256

    return sha256(data).hexdigest()


def read_journal(path: str) -> Journal | None:
    """None if there is none. A repository can commit one, so it must keep to `node_modules`."""
    fields = object_in(file_bytes(path))
    if (version := fields.pop("version", FORMAT_VERSION)) != FORMAT_VERSION:
        reason = f"has format version {version}; this rein reads version {FORMAT_VERSION}"
        raise Unreadable(path, reason, "upgrade rein")
    try:
        dropped = {folder: Dropped(str(n), {**f}) for folder, (n, f) in fields["dropped"].items()}
        journal = Journal(**{**fields, "dropped": dropped})
        is_sound = (
            stay_inside([*journal.links, *journal.placed, *dropped, *journal.cleared])
            and all(isinstance(text, str | None) for text in journal.links.values())
            and journal.replaces.keys() <= {*REPLACEABLE}
        )
    except (KeyError, TypeError, AttributeError, ValueError):
        return None
    return journal if is_sound else None


class View:
    """A pnpm project as a reader is to see it. `folder` is its real path."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.arrivals = Arrivals(folder)
        self._generation = self._stamps()
        self._receipt = f"{folder}/{RECEIPT}"
        self._paths = {name: f"{folder}/{name}" for name in COMMITTED}
        self._links: Mapping[str, str] = {}
        if self._generation[0] or self._generation[2]:
            self._follow_journal()

    @classmethod
    def staged(cls, folder: str, stage: str, links: Mapping[str, str]) -> "View":
        """A project as it would be with a stage's committed files, and with links led elsewhere."""
        view = cls(folder)
        view._paths, view._links = {name: f"{stage}/{name}" for name in COMMITTED}, links
        view.drifted = frozenset()
        return view

    @property
    def manifest(self) -> str:
        """Where its `package.json` is to be read."""
        return self._paths["package.json"]

    @property
    def lock(self) -> str:
        """Where its lock file is to be read."""
        return self._paths["pnpm-lock.yaml"]

    def switched(self, link: str) -> str | None:
        """Where a link in the project is to lead, if the disk may say otherwise."""
        return self._links.get(link)

    @cached_property
    def programs(self) -> frozenset[str]:
        """The names that were programs when `rein` last changed it; none without a receipt."""
        return programs_in(self._receipt)

    @cached_property
    def drifted(self) -> frozenset[str]:
        """The names whose copies are not what its committed files now name."""
        now = Committed(*map(committed_file, self._paths.values()))
        return drifted_between(committed_files(self._receipt), now)

    def is_current(self) -> bool:
        """Whether no change has been decided, or been finished, since it was first looked at."""
        return self._stamps() == self._generation

    def _stamps(self) -> list[tuple[int, int] | None]:
        # The journal twice: a change may begin, or end, between two looks.
        paths = JOURNAL, f"{RECEIPT}/receipt.json", JOURNAL
        return [_stamp(f"{self.folder}/{path}") for path in paths]

    def _follow_journal(self) -> None:
        try:
            journal = read_journal(f"{self.folder}/{JOURNAL}")
        except Unreadable:
            return
        if journal is None:
            return
        self._receipt = f"{self.folder}/{PENDING}"
        for name in self._paths.keys() & journal.still_replaces(self.folder):
            self._paths[name] = f"{self._receipt}/{name}"
        self._links = {
            f"{self.folder}/{link}": leads_to(f"{self.folder}/{link}", text)
            for link, text in journal.links.items()
        }


class Views(dict[str, View]):
    """The view of each project that a reader has looked at, by its real path."""

    def __missing__(self, folder: str) -> View:
        return self.setdefault(folder, View(folder))

    def are_current(self) -> bool:
        return all(view.is_current() for view in self.values())


def leads_to(link: str, text: str | None) -> str:
    """The path that a link with some text names. One that goes names no folder."""
    if text is None:
        return os.devnull
    return os.path.normpath(os.path.join(os.path.dirname(link), text))


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_ctime_ns
