"""The operations that only read this machine, and so are allowed by default."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from reinpm.api.declaring import Operation, Parameter
from reinpm.language.steps import Hints

if TYPE_CHECKING:
    from reinpm.api.context import Session

NAME = Parameter("A program's name, or the path of its folder or .rein file.", required=True)
INPUTS = Parameter("The inputs of the program's entry, by name. Each is a string.", ("object",))
INPUT_FORM = '`"inputs": {{"{name}": "{value}"}}`'

_HINTS = Hints(INPUT_FORM, '`"answers": {{"{key}": <value>}}`')


def _list(session: "Session", patterns: Sequence[str] = (), all: bool = False) -> Any:
    from reinpm.analysis.listing import detailed, list_programs

    return session.read(lambda c: detailed(c, list_programs(c, patterns, shadowed=all)))


def _show(session: "Session", name: str) -> Any:
    from reinpm.analysis.showing import show

    return session.on(name, show)


def _check(session: "Session", name: str | None = None) -> Any:
    from reinpm.analysis.checking import check

    if name is None:
        return session.read(lambda catalog: check(catalog, catalog.visible())).to_json()
    return session.on(name, lambda catalog, program: check(catalog, [program])).to_json()


def _step(
    session: "Session",
    name: str,
    inputs: Mapping[str, object] | None = None,
    answers: Mapping[str, object] | None = None,
    entry: str | None = None,
) -> Any:
    from reinpm.runs.launch import launch

    runnable = session.on(name, lambda catalog, program: launch(catalog, program, entry))
    return runnable.step(inputs or {}, answers or {}, _HINTS)


def _describe(session: "Session", name: str, function: str | None = None) -> Any:
    from reinpm.analysis.inspecting import inspect
    from reinpm.language.inspection import signature

    return signature(session.on(name, lambda c, program: inspect(c, program, function)))


def _tree(session: "Session", name: str) -> Any:
    from reinpm.analysis.dependencies import tree

    return session.on(name, tree).to_json()


def _why(session: "Session", name: str) -> Any:
    from reinpm.analysis.dependencies import why

    return [chain.names for chain in session.read(lambda catalog: why(catalog, name))]


OPERATIONS = {
    "list": Operation(
        "List the Rein programs that are visible here, each with its inputs and its first step.",
        _list,
        {
            "patterns": Parameter("List only the names that match one of these globs.", ("array",)),
            "all": Parameter("Add the shadowed programs.", ("boolean",)),
        },
    ),
    "show": Operation("Give a program's manifest and source.", _show, {"name": NAME}),
    "check": Operation(
        "Check a program and all that it calls, or with no name every visible program. "
        "Gives the verdict (PASS, REVIEW or FAIL) and each finding with its fix.",
        _check,
        {"name": NAME._replace(required=False)},
    ),
    "step": Operation(
        "Give a program's next step for the answers so far. Nothing is kept between calls.",
        _step,
        {
            "name": NAME,
            "inputs": INPUTS,
            "answers": Parameter("Every answer so far, by key.", ("object",)),
            "entry": Parameter("The function to start at, in place of the entry."),
        },
    ),
    "describe": Operation(
        "Give a function's description and parameters.",
        _describe,
        {"name": NAME, "function": Parameter("The function; by default, the entry.")},
    ),
    "tree": Operation(
        "Give the programs that a program can reach, with the missing ones marked.",
        _tree,
        {"name": NAME},
    ),
    "why": Operation(
        "Give the shortest chain of calls to a program, from each visible one that reaches it.",
        _why,
        {"name": Parameter("The local name of the program that is called.", required=True)},
    ),
}
