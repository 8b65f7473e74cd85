"""`rein search`"""

import os

import click

from reinpm.cli import output
from reinpm.cli.changing import REPORTER
from reinpm.cli.options import example, json_option
from reinpm.registry.search import SIDES, search


@click.command(epilog=example("rein search release notes", "rein search triage --from github"))
@click.argument("words", nargs=-1, required=True)
@click.option("--from", "side", type=click.Choice(SIDES), help="Search only this side.")
@json_option
def command(words: tuple[str, ...], side: str | None, as_json: bool) -> None:
    """Find programs on your npm registry and on GitHub.

    A package needs the keyword `rein` or `rein-program`, and a repository the topic
    `rein-program`. The first column is what `rein info` and `rein install` take.
    """
    rows, notices = search(words, os.getcwd(), [side] if side else SIDES, REPORTER)
    output.progress("")
    if as_json:
        output.emit([row._asdict() for row in rows])
    else:
        output.table([(row.source, row.version or "", row.description) for row in rows], wrap=True)
    for text in notices:
        output.notice(text)
    if not rows:
        output.notice(f"no program matches `{' '.join(words)}`; try fewer or other words")
