"""The arguments and options that several commands share."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from reinpm.base.errors import ReinError
from reinpm.cli import output
from scopes.catalog import Catalog, Program, catalog_from, read_whole

if TYPE_CHECKING:
    from resolver.binding import Copy

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

json_option = click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
global_option = click.option(
    "-g", "--global", "globally", is_flag=True, help="Use the user scope, not the project's."
)


def complete_name(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
    """The visible programs whose names begin with what was typed."""
    return [p.name for p in catalog_from(os.getcwd()).visible() if p.name.startswith(start)]


def complete_program(ctx: click.Context, param: click.Parameter, start: str) -> list[Any]:
    """Names, or else paths."""
    from click.shell_completion import CompletionItem

    return complete_name(ctx, param, start) or [CompletionItem(start, type="file")]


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


def program_argument(command: F) -> F:
    """PROGRAM: a visible name, a folder or a `.rein` file."""
    return click.argument("program", required=False, shell_complete=complete_program)(command)


def root_options(command: F) -> F:
    """The other ways to give PROGRAM."""
    root = click.option("--root", metavar="DIR", help="The program in this folder.")
    flow = click.option(
        "--flow", metavar="NAME", shell_complete=complete_name, help="This visible program."
    )
    return root(flow(command))


def chosen(
    catalog: Catalog, program: str | None, root: str | None = None, flow: str | None = None
) -> "Program | Copy":
    """The program that PROGRAM, `--root` or `--flow` gives; by default, the one here."""
    from reinpm.analysis.locate import locate, visible

    if sum(way is not None for way in (program, root, flow)) > 1:
        raise ReinError("the program is given twice", "give one of PROGRAM, `--root` and `--flow`")
    if flow is not None:
        return visible(catalog, flow)
    if root is not None:
        program = os.path.abspath(os.path.expanduser(root))
    return locate(catalog, os.getcwd(), "." if program is None else program)


def example(*commands: str) -> str:
    """The epilog of a command's help."""
    return "\b\nExample:" + "".join(f"\n  {command}" for command in commands)
