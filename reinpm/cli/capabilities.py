"""`--allow` and `--deny`, for the commands that give an agent a session."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from reinpm.api.allowlist import CAPABILITIES, Allowlist, capabilities_in
from reinpm.api.context import Session
from reinpm.base.errors import ReinError
from reinpm.cli.changing import REPORTER
from reinpm.cli.options import with_catalog


def session_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command the `session` that the two flags describe."""
    optional = ", ".join(name for name in CAPABILITIES if not Allowlist().allows(name))

    @_flag("--allow", f"Add capabilities. Off by default: {optional}.")
    @_flag("--deny", "Remove capabilities.")
    @wraps(command)
    def with_session(allow: frozenset[str], deny: frozenset[str], **others: Any) -> Any:
        return command(session=Session(Allowlist(allow, deny), with_catalog, REPORTER), **others)

    return with_session


def _flag(name: str, help: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option(
        name, metavar="A,B", multiple=True, callback=_parse, shell_complete=_complete, help=help
    )


def _parse(ctx: click.Context, param: click.Parameter, lists: tuple[str, ...]) -> frozenset[str]:
    try:
        return capabilities_in(lists)
    except ReinError as error:
        raise click.BadParameter(f"{error.message}; {error.hint}") from None


def _complete(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    before, comma, start = typed.rpartition(",")
    return [before + comma + name for name in CAPABILITIES if name.startswith(start)]
