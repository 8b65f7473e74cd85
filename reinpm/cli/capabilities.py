"""`--allow` and `--deny`, for the commands that give an agent a session."""

import os
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from reinpm.api.allowlist import Allowlist, capabilities, capabilities_in
from reinpm.api.context import Context
from reinpm.base.errors import ReinError
from reinpm.cli.declared import REPORTER


def session_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command the `context` that the two flags describe."""

    @_flag("--allow", "Add capabilities. Those that use the network or change files are off.")
    @_flag("--deny", "Remove capabilities.")
    @wraps(command)
    def with_session(allow: frozenset[str], deny: frozenset[str], **others: Any) -> Any:
        context = Context(os.getcwd(), REPORTER, allowlist=Allowlist(allow, deny))
        return command(context=context, **others)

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
    return [before + comma + name for name in capabilities() if name.startswith(start)]
