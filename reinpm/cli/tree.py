"""`rein tree`"""

from collections.abc import Iterator

import click

from reinpm.analysis.dependencies import Branch, tree
from reinpm.base.text import one_line
from reinpm.cli import output
from reinpm.cli.options import chosen, example, json_option, program_argument, with_catalog


@click.command(epilog=example("rein tree release"))
@program_argument
@json_option
def command(program: str | None, as_json: bool) -> None:
    """Show the programs that PROGRAM can reach, with the missing ones marked."""
    top = with_catalog(lambda catalog: tree(catalog, chosen(catalog, program)))
    if as_json:
        output.emit(top.to_json())
    else:
        print("\n".join(_lines(top)))


def _lines(top: Branch) -> Iterator[str]:
    stack = [(top, "", "")]
    while stack:
        branch, lead, indent = stack.pop()
        yield lead + _described(branch)
        for number, call in enumerate(reversed(branch.calls)):
            fork, rail = ("├── ", "│   ") if number else ("└── ", "    ")
            stack.append((call, indent + fork, indent + rail))


def _described(branch: Branch) -> str:
    words = one_line(" ".join(filter(None, (branch.name, branch.version, branch.source))))
    if branch.missing:
        words += " " + output.styled("(missing)", fg="red", bold=True)
    if branch.repeated:
        words += " (see above)"
    if branch.warning and not branch.warning.endswith("is missing"):
        words += " " + output.styled(one_line(f"({branch.warning})"), fg="yellow")
    return words
