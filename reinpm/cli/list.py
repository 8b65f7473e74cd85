"""`rein list`"""

import sys
from collections.abc import Sequence
from typing import Any

import click

from reinpm.analysis import listing
from reinpm.analysis.listing import Listed
from reinpm.base.errors import ReinError, listed
from reinpm.cli import output
from reinpm.cli.options import complete_name, example, json_option, with_catalog
from scopes.catalog import Catalog


@click.command(epilog=example("rein list -l", "rein list --json 'release-*'"))
@click.argument("patterns", metavar="[GLOB]...", nargs=-1, shell_complete=complete_name)
@click.option("-l", "long", is_flag=True, help="Add scope, path and description.")
@click.option("-1", "names_only", is_flag=True, help="Print names alone, as in a pipe.")
@click.option("-a", "--all", "shadowed", is_flag=True, help="Add the shadowed programs.")
@click.option("-r", "--reverse", is_flag=True, help="Reverse the order.")
@click.option("-t", "by_time", is_flag=True, help="Put the newest first.")
@json_option
def command(
    patterns: tuple[str, ...],
    long: bool,
    names_only: bool,
    shadowed: bool,
    reverse: bool,
    by_time: bool,
    as_json: bool,
) -> int:
    """List the programs that are visible from here, in the manner of `ls`."""
    names_only = not long and (names_only or not sys.stdout.isatty())

    def read(catalog: Catalog) -> tuple[list[Listed], Sequence[Any]]:
        rows = listing.list_programs(catalog, patterns, shadowed=shadowed)
        if by_time:
            rows.sort(key=lambda row: listing.changed_at(row.program), reverse=True)
        if reverse:
            rows.reverse()
        if as_json:
            return rows, listing.detailed(catalog, rows)
        return rows, [_name(row) if names_only else _cells(row, long) for row in rows]

    rows, shown = with_catalog(read)
    unmatched = [p for p in patterns if not any(listing.matches(row, p) for row in rows)]
    error = ReinError(f"no program matches {listed(unmatched, 'or')}", "`rein list` shows them all")
    if as_json:
        output.emit({"error": str(error)} if unmatched and not rows else shown)
    else:
        output.table(shown)
    for row in rows if names_only and not as_json else ():
        if row.program.warning:
            output.notice(f"`{row.program.name}` is broken: {row.program.warning}")
    if unmatched:
        output.error(error)
    elif not rows and not as_json and sys.stdout.isatty():
        output.notice("there are no programs here; add one with `rein install <source>`")
    return 2 if unmatched else 0


def _name(row: Listed) -> tuple[str]:
    return (f"{row.program.name} {_shadow(row)}".rstrip(),)


def _cells(row: Listed, long: bool) -> tuple[str, ...]:
    program = row.program
    cells = program.name, program.manifest.version or "-", row.source or "-"
    remark = f"{_shadow(row)} (warning: {program.warning})" if program.warning else _shadow(row)
    if not long:
        return *cells, remark.lstrip()
    last = f"{remark} {listing.description_of(program)}".lstrip()
    return *cells, listing.scope_of(program), program.path, last


def _shadow(row: Listed) -> str:
    return f"(shadowed by {listing.scope_of(row.shadowed_by)})" if row.shadowed_by else ""
