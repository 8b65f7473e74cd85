"""`rein quest`"""

import os
import sys
from collections.abc import Mapping
from shlex import quote

import click

from reinpm.base.errors import counted, listed
from reinpm.base.text import one_line
from reinpm.cli import output
from reinpm.cli.options import complete_name, example, json_option
from reinpm.cli.reports import print_report
from reinpm.quest import moves
from reinpm.quest.items import quest_file, read_items


@click.group(epilog=example("rein quest scan", "rein quest next", "rein quest submit release"))
def command() -> None:
    """Repair every folder program and link that does not PASS. Only the gate can pass one."""


@command.command(epilog=example("rein quest scan"))
@json_option
def scan(as_json: bool) -> None:
    """Make an item of each program that does not PASS.

    A second scan adds new items, and changes none.
    """
    found = moves.scan(os.getcwd())
    if found.relapsed:
        again = f"to begin a new quest, delete {quest_file(os.getcwd())}"
        output.notice(f"{listed(found.relapsed)} passed once, but would not now; {again}")
    if as_json:
        output.emit({"added": found.added, **found.counts})
    else:
        output.say(f"added {counted(len(found.added), 'item')}")
        _print_progress(found.counts)


@command.command("next", epilog=example("rein quest next --json --agent left"))
@click.option(
    "--agent",
    metavar="NAME",
    envvar="REIN_AGENT",
    help="Who asks, so that each agent gets its own item. By default, the calling process.",
)
@json_option
def next_item(agent: str | None, as_json: bool) -> None:
    """Give one item to repair, root causes first.

    With --json it prints {name, path, findings}, or null once nothing is left to do.
    """
    given = moves.next_item(os.getcwd(), agent or f"process {os.getppid()}")
    if as_json:
        findings = given and given.report.to_json()["findings"]
        output.emit(given and {**_named(given), "findings": findings})
    elif given:
        output.table([("repair:", given.item.name), ("folder:", given.item.path)])
        print_report(given.report)
        output.say(f"then: {_submission(given.item.name)}")
    else:
        _print_progress(moves.counts(read_items(quest_file(os.getcwd()))))


@command.command(epilog=example("rein quest submit release"))
@click.argument("name", shell_complete=complete_name)
@json_option
def submit(name: str, as_json: bool) -> int:
    """Run the gate on an item's files.

    PASS passes it for good, REVIEW sets it aside for a person, and FAIL exits 1. To remove a
    function, an answer key or a call, or to raise a limit, is to FAIL.
    """
    judged = moves.submit(os.getcwd(), name)
    if as_json:
        state = {"state": judged.item.state}
        output.emit(_named(judged) | state | judged.report.to_json() | judged.counts)
    else:
        print_report(judged.report)
        if judged.item.state == "review":
            output.say(f"`{one_line(name)}` is set aside for a person")
        _print_progress(judged.counts)
    return int(judged.report.verdict == "FAIL")


@command.command(epilog=example("rein quest status --json"))
@json_option
def status(as_json: bool) -> None:
    """Count the items that are to do, in review and passed."""
    items = read_items(quest_file(os.getcwd()))
    if as_json:
        output.emit(moves.counts(items))
    else:
        output.table((item.state, item.name, item.path) for item in items.values())
        _print_progress(moves.counts(items))


@command.command(epilog=example("rein quest export >> repaired.jsonl"))
@click.option("--all", "everything", is_flag=True, help="Print those exported before too.")
def export(everything: bool) -> None:
    """Print each newly passed item as a line of JSON."""
    with moves.exporting(os.getcwd(), everything=everything) as records:
        for record in records:
            output.emit(record)
        sys.stdout.flush()


def _named(judged: moves.Judged) -> dict[str, object]:
    return {"name": judged.item.name, "path": judged.item.path}


def _submission(name: str) -> str:
    return f"rein quest submit {'-- ' * name.startswith('-')}{quote(one_line(name))}"


def _print_progress(counts: Mapping[str, int]) -> None:
    output.say(", ".join(f"{count:,} {state}" for state, count in counts.items()))
    output.say("next: rein quest next" if counts["todo"] else "nothing is left to do")
