"""Read the values that several commands take."""

import os

import click

from reinpm.base import codes
from reinpm.base.errors import ReinError
from reinpm.cli import completers


def pairs(option: str, values: tuple[str, ...]) -> dict[str, str]:
    """The values of a repeated `--option NAME=VALUE`."""
    found: dict[str, str] = {}
    for pair in values:
        name, equals, value = pair.partition("=")
        if not equals:
            typed = f"{option} {pair}".lstrip()
            raise ReinError(codes.USAGE, f"`{typed}` has no value", f"write `{typed}=<value>`")
        if found.setdefault(name, value) != value:
            raise ReinError(codes.USAGE, f"`{name}` is given two values", "give it once")
    return found


def root_options() -> list[click.Option]:
    """The other ways to give PROGRAM."""
    return [
        click.Option(["--root"], metavar="DIR", help="The program in this folder."),
        click.Option(
            ["--flow"], metavar="NAME", shell_complete=completers.name, help="This visible program."
        ),
    ]


def program_word(program: str | None, root: str | None, flow: str | None) -> str | None:
    """The one word for the program that PROGRAM, `--root` or `--flow` gives."""
    if sum(way is not None for way in (program, root, flow)) > 1:
        hint = "give one of PROGRAM, `--root` and `--flow`"
        raise ReinError(codes.USAGE, "the program is given twice", hint)
    if flow is not None:
        return f"@{flow}"
    return program if root is None else os.path.abspath(os.path.expanduser(root))


def is_placed() -> bool:
    """Whether `-C` chose the working directory. Then no agent's word on it counts."""
    return bool(click.get_current_context().find_root().params.get("is_placed"))


def example(*commands: str) -> str:
    """The epilog of a command's help."""
    return "\b\nExample:" + "".join(f"\n  {command}" for command in commands)
