"""The operations that may ask a registry or a git server, and change nothing."""

import os
from typing import TYPE_CHECKING, Any

from reinpm.api.declaring import Operation, Parameter
from reinpm.api.table.changing import GLOBALLY, LATEST
from reinpm.base.errors import ReinError, listed

if TYPE_CHECKING:
    from reinpm.api.context import Session


def _search(session: "Session", words: str, side: str | None = None) -> Any:
    from reinpm.registry.search import SIDES, search

    if side not in (None, *SIDES):
        raise ReinError(f"`{side}` is no side to search", f"give {listed(SIDES, 'or')}")
    rows, notices = search(words.split(), os.getcwd(), [side] if side else SIDES, session.reporter)
    for text in notices:
        session.reporter.notice(text)
    return [row._asdict() for row in rows]


def _info(session: "Session", source: str) -> Any:
    from reinpm.install.info import info

    return info(os.getcwd(), source, session.reporter).to_json()


def _outdated(session: "Session", globally: bool = False) -> Any:
    from reinpm.install.outdated import outdated

    rows, failures = outdated(os.getcwd(), globally=globally, reporter=session.reporter)
    for failure in failures:
        session.reporter.notice(str(failure))
    if failures and not rows:
        raise failures[0]
    return [row._asdict() for row in rows]


def _diff(session: "Session", name: str, **options: bool) -> Any:
    from reinpm.install.diff import diff

    return diff(os.getcwd(), name, **options, reporter=session.reporter).to_json()


def _verify(session: "Session", globally: bool = False) -> Any:
    from reinpm.install.verify import verify

    found = verify(os.getcwd(), globally=globally, reporter=session.reporter)
    return [difference._asdict() for difference in found]


OPERATIONS = {
    "search": Operation(
        "Search npm and GitHub for Rein programs. A row's `source` is what `install` takes.",
        _search,
        {
            "words": Parameter("What to search for.", required=True),
            "side": Parameter("Search only `npm` or only `github`."),
        },
        "fetches",
    ),
    "info": Operation(
        "Describe and check a published program, without installing it.",
        _info,
        {"source": Parameter("A source, as `install` takes it.", required=True)},
        "fetches",
    ),
    "outdated": Operation(
        "List the installed programs that have newer releases.",
        _outdated,
        {"globally": GLOBALLY},
        "fetches",
    ),
    "diff": Operation(
        "Give what an update of a program would change.",
        _diff,
        {
            "name": Parameter("An installed program.", required=True),
            "globally": GLOBALLY,
            "latest": LATEST,
        },
        "fetches",
    ),
    # In a scope that plain pnpm made, it has to fetch what it compares with.
    "verify": Operation(
        "List the local edits to installed programs.", _verify, {"globally": GLOBALLY}, "fetches"
    ),
}
