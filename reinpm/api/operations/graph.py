"""Draw a program."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple

from reinpm.analysis import drawing
from reinpm.analysis.inspecting import inspect
from reinpm.api.context import Context
from reinpm.api.declaring import About, operation
from reinpm.api.outputs import write_output
from reinpm.api.parameters import Entry, Inputs, ProgramWord
from reinpm.base.errors import WrongUsage
from reinpm.language import stepper
from reinpm.language.graph import Graph, Walked, decisions, references_only
from reinpm.language.units import Unit
from reinpm.language.walk import Walk
from reinpm.runs.launch import launch

Format = Literal["mermaid", "dot", "json"]

_SUFFIXES: dict[str, Format] = {".dot": "dot", ".gv": "dot", ".json": "json"}


class Drawn(NamedTuple):
    graph: Graph
    format: Format
    file: str | None  # where it was written

    @property
    def text(self) -> str:
        return drawing.as_text(self.graph, self.format)

    def to_json(self) -> dict[str, Any]:
        if self.file is not None:
            return {"file": self.file}
        if self.format == "json":
            return drawing.as_json(self.graph)
        return {"format": self.format, "text": self.text}


@operation("reads", needs=("show",))
def graph(
    context: Context,
    name: ProgramWord = None,
    *,
    run: Annotated[
        str | None,
        About("Draw this run's program, and mark its path.", "--run RUN", "run", needs="step"),
    ] = None,
    entry: Entry = None,
    inputs: Inputs = None,
    answers: Annotated[
        Mapping[str, object] | None,
        About("Mark the path of these answers.", "--answer KEY=VALUE"),
    ] = None,
    refs: Annotated[bool, About("Keep only functions and references.")] = False,
    format: Annotated[Format | None, About("By default, mermaid.")] = None,
    file: Annotated[
        str | None, About("Write this file.", "-o --output FILE", "path", needs="write")
    ] = None,
) -> Drawn:
    """Draw a program's decisions. A .svg or .png file is drawn by Graphviz.

    With a run, an entry, inputs or answers, it marks the path taken and where that stands.
    """
    is_walked = bool(entry or inputs or answers)
    if run is not None and (name is not None or is_walked):
        raise WrongUsage("a run has its own program, entry, inputs and answers", "give it alone")
    if run is not None:
        whole = _of_run(context, run)
    elif is_walked:
        whole = _of_walk(context, name, entry, inputs or {}, answers or {})
    else:
        whole = decisions(context.on(name, inspect))
    suffix = os.path.splitext(file or "")[1].lower()
    drawn = Drawn(
        references_only(whole) if refs else whole, format or _SUFFIXES.get(suffix, "mermaid"), None
    )
    if file in (None, "-"):
        return drawn
    if suffix == ".rein":
        raise WrongUsage(f"a graph would overwrite the program file {file}")
    if suffix in (".svg", ".png"):
        data = drawing.as_picture(drawn.graph, suffix[1:])
    else:
        data = f"{drawn.text}\n".encode()
    write_output(context.path(str(file)), data, drawing.is_drawing)
    return drawn._replace(file=file)


def _of_run(context: Context, id: str) -> Graph:
    context.require("load")  # the program of a run need not be a visible one
    with context.runs.opened(id) as run:
        return _marked(run.entry(), run.head.inputs, run.answers)


def _of_walk(
    context: Context,
    name: str | None,
    entry: str | None,
    inputs: Mapping[str, object],
    answers: Mapping[str, object],
) -> Graph:
    context.require("step")
    runnable = context.on(name, lambda workspace, program: launch(workspace, program, entry))
    # No path depends on an input, so none need be given.
    inputs = {**{name: f"<{name}>" for name in runnable.entry.inputs}, **inputs}
    step = runnable.step(inputs, answers, context.hints)
    if step.kind == "error":
        raise step.error
    return _marked(runnable.entry, inputs, answers)


def _marked(entry: Unit, inputs: Mapping[str, object], answers: Mapping[str, object]) -> Graph:
    values = {name: str(value) for name, value in inputs.items()}
    step = Walk(entry, values, answers).advance()
    return decisions(entry, Walked(stepper.trail(entry, values, answers), step))
