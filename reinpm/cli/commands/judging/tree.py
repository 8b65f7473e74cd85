"""Show the programs that a program calls."""

from collections.abc import Iterator

from reinpm.analysis.dependencies import Branch
from reinpm.api.operations.tree import tree
from reinpm.base.text import one_line
from reinpm.cli import output
from reinpm.cli.declared import prints


@prints(tree, "rein tree release")
def command(top: Branch) -> None:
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
    if branch.override:
        words += " " + output.styled(one_line(f"(overridden with {branch.override})"), fg="yellow")
    if branch.repeated:
        words += " (see above)"
    if branch.warning and not branch.merely_missing:
        words += " " + output.styled(one_line(f"({branch.warning})"), fg="yellow")
    return words
