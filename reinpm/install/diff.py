"""What `update` would change in one program: its interface, then its text."""

from collections.abc import Iterator
from difflib import unified_diff
from typing import Any, NamedTuple

from reinpm.analysis.locate import visible
from reinpm.analysis.refusal import describe_failures
from reinpm.analysis.surface import SurfaceChange, changes, surface_of
from reinpm.analysis.workspace import Workspace
from reinpm.base import codes
from reinpm.base.errors import ReinError
from reinpm.base.reporter import SILENT, Reporter
from reinpm.install.changes import Release
from reinpm.install.inventory import Inventory
from reinpm.install.layout import Layout, routes_in
from reinpm.install.packages import fingerprints
from reinpm.install.target import live_folder, scope_to_change
from reinpm.install.update import staged_update
from resolver.identity import source_of
from scopes.catalog import Catalog, Program, catalog_from, installed_at
from scopes.files import Unreadable, read_text
from scopes.locations import Scope

_RUNS = "+x"  # how a fingerprint ends for a file with the run bit


class FileDiff(NamedTuple):
    program: str  # a dependency is `program > binding`
    file: str
    change: str  # added, removed or changed
    note: str | None  # what the lines cannot show
    lines: list[str]  # the hunks of a unified diff


class Diff(NamedTuple):
    name: str
    old: Release
    new: Release
    interface: list[SurfaceChange]
    files: list[FileDiff]
    ranged: bool  # whether a range may hold it back

    @property
    def is_empty(self) -> bool:
        return not self.files and self.old == self.new

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "old": self.old._asdict(),
            "new": self.new._asdict(),
            "interface": [change._asdict() for change in self.interface],
            "files": [file._asdict() for file in self.files],
        }


def diff(
    cwd: str,
    name: str,
    *,
    globally: bool = False,
    latest: bool = False,
    reporter: Reporter = SILENT,
) -> Diff:
    """Rehearse the update of a visible program, and compare. Its dependencies move with it."""
    before = catalog_from(cwd)
    scope = scope_to_change(cwd, True) if globally else visible(before, name).scope
    assert scope is not None
    if (program := before.scopes[scope].installed(name)) and program.absent:
        hint = f"run `rein install{' -g' * (scope.kind == 'user')}` first"
        raise ReinError(
            codes.NOT_INSTALLED, f"cannot compare `{name}`: its files are not there", hint
        )
    with staged_update(cwd, scope, name, latest=latest, reporter=reporter) as stage:
        after = stage.catalog(list(before.scopes)) if stage else before
        was = stage.before if stage else Inventory(live_folder(scope)).layout
        now = stage.after if stage else was
        old, new = _installed(before, scope, name), _installed(after, scope, name)
        updated = Workspace(after)
        if failures := updated.gate.examine(new).failures:
            told = describe_failures(failures)
            told = stage.as_live(told) if stage else told
            reporter.notice(f"after this update, `{name}` would not run\n{told}")
        interface = changes(surface_of(Workspace(before), old), surface_of(updated, new))
        files = list(_files(_packages(was, name), _packages(now, name)))
        ranged = bool((source := source_of(old)) and source.range)
        return Diff(name, _release(was, old), _release(now, new), interface, files, ranged)


def _installed(catalog: Catalog, scope: Scope, name: str) -> Program:
    """Even a release that is no program any more."""
    program = catalog.scopes[scope].installed(name)
    return program or installed_at(catalog.scopes[scope].path_of(name), name, scope)


def _release(layout: Layout, program: Program) -> Release:
    return Release(program.manifest.version, None, layout.lock.commit_of(program.name))


def _packages(layout: Layout, name: str) -> dict[str, str]:
    """The folder of a program and of each of its dependencies, by the shortest route to it."""
    own = {root: folder for root, folder in layout.links[""].items() if root == name}
    routes = routes_in({**layout.links, "": own})
    return {" > ".join(route): layout.path_of(folder) for folder, (route, *_) in routes.items()}


def _files(old: dict[str, str], new: dict[str, str]) -> Iterator[FileDiff]:
    for program in {**new, **old}:
        before, after = (
            fingerprints(side[program]) if program in side else {} for side in (old, new)
        )
        for file in sorted({*before, *after}, key=_reading_order):
            was, now = before.get(file), after.get(file)
            if was != now:
                change = "added" if was is None else "removed" if now is None else "changed"
                paths = (was and f"{old[program]}/{file}"), (now and f"{new[program]}/{file}")
                yield FileDiff(program, file, change, *_compared(paths, was or "", now or ""))


def _reading_order(file: str) -> tuple[bool, bool, str]:
    """First what the agent will obey."""
    return not file.endswith(".rein"), file != "main.rein", file


def _compared(
    paths: tuple[str | None, str | None], was: str, now: str
) -> tuple[str | None, list[str]]:
    note = None
    if now and was.endswith(_RUNS) != now.endswith(_RUNS):
        note = "now executable" if now.endswith(_RUNS) else "no longer executable"
    try:
        old, new = map(_lines, paths)
    except Unreadable as fault:
        return ", ".join(filter(None, (note, f"not shown: it {fault.reason}"))), []
    return note, list(unified_diff(old, new, lineterm=""))[2:]


def _lines(path: str | None) -> list[str]:
    text = read_text(path) if path else None
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
