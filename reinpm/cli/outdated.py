"""`rein outdated`"""

import os

import click

from reinpm.cli import output
from reinpm.cli.changing import REPORTER
from reinpm.cli.options import example, global_option, json_option
from reinpm.install.outdated import Behind, outdated


@click.command(epilog=example("rein outdated", "rein outdated -g --json"))
@global_option
@json_option
def command(globally: bool, as_json: bool) -> int:
    """List the installed programs that have newer releases, on npm or in git.

    `rein update` goes to the wanted one, and `rein update --latest` to the latest. The exit code
    is 1 only if a source could not be asked.
    """
    rows, failures = outdated(os.getcwd(), globally=globally, reporter=REPORTER)
    output.progress("")
    if as_json:
        error = {"error": "\n".join(map(str, failures))}
        output.emit(error if failures and not rows else [row._asdict() for row in rows])
    elif rows:
        output.table([("name", "current", "wanted", "latest"), *map(_cells, rows)])
    elif not failures:
        output.say("all up to date")
    for row in rows:
        if row.ref and row.latest != row.wanted and (tag := row.tags.get(row.latest or "")):
            output.notice(f"`{row.name}` is pinned to {row.ref}; install it again with #{tag}")
    for failure in failures:
        output.error(failure)
    return int(bool(failures))


def _cells(row: Behind) -> tuple[str, ...]:
    def shown(release: str | None) -> str:
        if release is None or row.source.startswith("npm:"):
            return release or "none"
        return f"{release[:7]} {row.tags.get(release, '')}".rstrip()

    return row.name, *map(shown, (row.current, row.wanted, row.latest))
