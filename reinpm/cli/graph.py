"""`rein graph`"""

import os
from collections.abc import Callable

import click

from reinpm.analysis import drawing
from reinpm.analysis.inspecting import inspect
from reinpm.base.text import to_json
from reinpm.cli import output
from reinpm.cli.options import chosen, example, program_argument, with_catalog
from reinpm.language.graph import Graph, decisions, references_only

_WRITERS: dict[str, Callable[[Graph], str]] = {
    "mermaid": drawing.as_mermaid,
    "dot": drawing.as_dot,
    "json": lambda graph: to_json(drawing.as_json(graph)),
}
_SUFFIXES = {".dot": "dot", ".gv": "dot", ".json": "json"}


@click.command(epilog=example("rein graph release -o release.svg"))
@program_argument
@click.option("--refs", is_flag=True, help="Keep only functions and references.")
@click.option("--format", type=click.Choice(list(_WRITERS)), help="By default, mermaid.")
@click.option("-o", "--output", "file", type=click.Path(dir_okay=False), help="Write this file.")
def command(program: str | None, refs: bool, format: str | None, file: str | None) -> None:
    """Draw the decisions of PROGRAM. A .svg or .png file is drawn by Graphviz."""
    graph = decisions(with_catalog(lambda catalog: inspect(catalog, chosen(catalog, program))))
    graph = references_only(graph) if refs else graph
    suffix = os.path.splitext(file or "")[1].lower()
    write = _WRITERS[format or _SUFFIXES.get(suffix, "mermaid")]
    if file is None:
        output.say(write(graph))
        return
    if suffix == ".rein":
        raise click.UsageError(f"a graph would overwrite the program file {file}")
    is_picture = suffix in (".svg", ".png")
    data = drawing.as_picture(graph, suffix[1:]) if is_picture else f"{write(graph)}\n".encode()
    with click.open_file(file, "wb") as stream:
        stream.write(data)
