"""The moves of a quest: scan, next, submit, status and export."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, NamedTuple

from reinpm.analysis.checking import Report
from reinpm.analysis.workspace import Workspace, read_workspace
from reinpm.base import codes
from reinpm.base.errors import ReinError, nearest
from reinpm.quest.cheats import cheats, program_removed
from reinpm.quest.items import (
    STATES,
    Baseline,
    Item,
    Items,
    changing,
    quest_file,
    read_items,
)
from reinpm.quest.queue import choose
from reinpm.quest.survey import baseline_of, survey
from reinpm.quest.weakening import failed_tests, weakened_tests
from resolver.findings import verdict_of
from resolver.identity import is_users_own
from scopes.catalog import Catalog, Program
from scopes.files import is_inside

_STATE_AFTER = {"FAIL": "todo", "REVIEW": "review", "PASS": "passed"}


class Scan(NamedTuple):
    added: list[str]
    relapsed: list[str]  # passed items, which stay passed, whose programs no longer pass
    counts: dict[str, int]

    def to_json(self) -> dict[str, Any]:
        return {"added": self.added, **self.counts}


class Judged(NamedTuple):
    item: Item
    report: Report
    counts: dict[str, int]

    def to_json(self) -> dict[str, Any]:
        item = {"name": self.item.name, "path": self.item.path, "state": self.item.state}
        return {**item, **self.report.to_json(), **self.counts}


class Progress(NamedTuple):
    items: list[Item]
    counts: dict[str, int]

    def to_json(self) -> dict[str, int]:
        return self.counts


class Passed(NamedTuple):
    name: str
    path: str
    passed_at: str
    mended: tuple[str, ...]


def scan(cwd: str) -> Scan:
    """Add an item for each program that needs one. An item that is there is left as it is."""
    found = read_workspace(cwd, lambda w: survey(w, [*filter(is_users_own, w.catalog.visible())]))
    broken = [_item(copy.program.name, copy.place, cwd, then) for copy, then in found.items()]
    with changing(quest_file(cwd), create=True) as items:
        added = [item.name for item in broken if items.setdefault(item.path, item) is item]
    relapsed = [item.name for item in broken if items[item.path].state == "passed"]
    return Scan(added, relapsed, counts(items))


def next_item(cwd: str, agent: str) -> Judged | None:
    """The item for an agent to repair, with its findings as the files are now."""
    with changing(quest_file(cwd)) as items:
        item = choose(items, agent, now := time.time())
        if item is None:
            return None
        items[item.path] = item._replace(agent=agent, claimed=now)
    return Judged(item, _judge(item)[0], counts(items))


def submit(cwd: str, name: str) -> Judged:
    """Run the gate on an item's files, and record the verdict. A passed item stays passed."""
    file = quest_file(cwd)
    items = read_items(file)
    item = _named(items, name, cwd)
    if item.state == "passed":
        return Judged(item, Report("PASS", []), counts(items))
    report, honest = _judge(item)
    with changing(file) as items:
        item = items.get(item.path, item)
        if item.state == "passed":
            return Judged(item, Report("PASS", []), counts(items))
        item = item._replace(state=_STATE_AFTER[report.verdict])
        if report.verdict == "FAIL":
            item = item._replace(failures=item.failures + 1)
        elif report.verdict == "PASS":
            item = item._replace(passed_at=datetime.now(UTC).isoformat(timespec="seconds"))
        elif honest:
            # A repair can bring new review findings to light, and their fixes are honest too.
            item = item._replace(scanned=honest)
        items[item.path] = item
    return Judged(item, report, counts(items))


def progress(cwd: str) -> Progress:
    items = read_items(quest_file(cwd))
    return Progress(list(items.values()), counts(items))


def counts(items: Items) -> dict[str, int]:
    return {state: sum(item.state == state for item in items.values()) for state in STATES}


@contextmanager
def exporting(cwd: str, *, everything: bool) -> Iterator[list[Passed]]:
    """The passed items to print. They count as exported only once the block has ended well."""
    with changing(quest_file(cwd)) as items:
        due = [i for i in items.values() if i.state == "passed" and (everything or not i.exported)]
        yield [
            Passed(i.name, i.path, i.passed_at, i.mended)
            for i in sorted(due, key=lambda item: item.passed_at)
        ]
        items.update({item.path: item._replace(exported=True) for item in due})


def _item(name: str, path: str, cwd: str, baseline: Baseline) -> Item:
    rules = {rule for fired in baseline.rules.values() for rule in fired}
    return Item(name, path, cwd, baseline, mended=tuple(sorted(rules)))


def _named(items: Items, name: str, cwd: str) -> Item:
    """Two scopes of a repository may each have an item of one name: the one scanned here wins."""
    named = [item for item in items.values() if item.name == name]
    if not named:
        guess = nearest(name, (item.name for item in items.values()))
        raise ReinError(
            codes.QUEST_UNKNOWN,
            f"`{name}` is no item of this quest",
            guess or "`rein quest next` gives one",
        )
    return min(named, key=lambda i: (i.state == "passed", not is_inside(cwd, i.seen_from)))


def _judge(item: Item) -> tuple[Report, Baseline | None]:
    """Cheats, findings and failed tests; and, if there is no cheat, what the program is now."""

    def judge(workspace: Workspace) -> tuple[Report, Baseline | None]:
        program = _program_of(item, workspace.catalog)
        if program is None:
            return Report("FAIL", [program_removed(item)]), None
        gate, checked = workspace.review_gate, workspace.check([program]).findings
        own = [finding for finding in checked if finding.root == program.path]
        now = baseline_of(gate, gate.copy_of(program), own, item.scanned.called)
        found = [*cheats(item, now), *weakened_tests(item, now)]
        findings = [*found, *checked, *failed_tests(workspace, program)]
        return Report(verdict_of(findings), findings), None if found else now

    return read_workspace(item.seen_from, judge)


def _program_of(item: Item, catalog: Catalog) -> Program | None:
    program = catalog.find(item.name)
    # A link whose folder was gone may be made anew, to another place.
    if program and (os.path.realpath(program.path) == item.path or not item.scanned.outline.parts):
        return program
    # A mended manifest may bring its own name.
    candidates = catalog.visible() if item.scanned.had("manifest-invalid") else []
    return next((each for each in candidates if os.path.realpath(each.path) == item.path), None)
