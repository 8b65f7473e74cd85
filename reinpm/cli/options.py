"""The arguments and options that several commands share."""

import os
from collections.abc import Callable
from typing import TypeVar

import click

from reinpm.cli import output
from reinpm.errors import ReinError
from scopes.catalog import Catalog, catalog_from, read_whole

T = TypeVar("T")

json_option = click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
global_option = click.option(
    "-g", "--global", "globally", is_flag=True, help="Use the user scope, not the project's."
)


def complete_name(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
    """The visible programs whose names begin with what was typed."""
    return [p.name for p in catalog_from(os.getcwd()).visible() if p.name.startswith(start)]


def pairs(option: str, values: tuple[str, ...]) -> dict[str, str]:
    """The values of a repeated `--option NAME=VALUE`."""
    found: dict[str, str] = {}
    for pair in values:
        name, equals, value = pair.partition("=")
        if not equals:
            raise ReinError(f"`{option} {pair}` has no value", f"write `{option} {pair}=<value>`")
        if found.setdefault(name, value) != value:
            raise ReinError(f"`{option}` gives `{name}` two values", "give it once")
    return found


def with_catalog(operation: Callable[[Catalog], T]) -> T:
    """Run an operation on the catalog seen from here, and print the catalog's notices."""
    notices: list[str] = []

    def read(catalog: Catalog) -> T:
        try:
            return operation(catalog)
        finally:
            notices[:] = catalog.notices()

    try:
        return read_whole(os.getcwd(), read)
    finally:
        for text in notices:
            output.notice(text)
