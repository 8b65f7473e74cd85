"""Draw a program."""

import os
from typing import Annotated, Any, Literal, NamedTuple

from reinpm.analysis import drawing
from reinpm.analysis.inspecting import inspect
from reinpm.api.context import Context
from reinpm.api.declaring import About, operation
from reinpm.api.outputs import write_output
from reinpm.api.parameters import ProgramWord
from reinpm.base.errors import WrongUsage
from reinpm.language.graph import Graph, decisions, references_only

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
    refs: Annotated[bool, About("Keep only functions and references.")] = False,
    format: Annotated[Format | None, About("By default, mermaid.")] = None,
    file: Annotated[
        str | None, About("Write this file.", "-o --output FILE", "path", needs="write")
    ] = None,
) -> Drawn:
    """Draw a program's decisions. A .svg or .png file is drawn by Graphviz."""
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
