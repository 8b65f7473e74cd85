"""Write a graph as Mermaid, DOT or JSON, and have Graphviz draw it. Labels stay plain text."""

import re
import textwrap
from typing import Any

from reinpm.base.text import escaped, to_json
from reinpm.language.graph import Graph

_WIDTH, _MOST_LINES = 44, 30

# A text chunk, with its length and checksum, by which a PNG is known to be a graph.
_PNG_MARK = b"\x00\x00\x00\rtEXtSoftware\x00rein\xab\xb0Z\xe6"
_MERMAID_SHAPES = {
    "function": ('["', '"]'),
    "question": ('{{"', '"}}'),
    "request": ('[/"', '"/]'),
    "done": ('("', '")'),
    "program": ('[["', '"]]'),
}
# Even in quotes, `_a_` is emphasis, and a line that holds `direction LR` is that statement.
_MERMAID_MARK = r"""["#$%&*<>[\\\]`{|}:;]|(?<![^\W_])_|d(?=irection\s+(?:TB|TD|BT|RL|LR))"""
_MERMAID_ARROWS = {"flow": "-->", "handoff": "==>", "call": "-.->", "template": "-.-"}
_DOT_NODES = {
    "function": 'shape=box, style="filled,bold", fillcolor="#dbeafe"',
    "question": 'shape=hexagon, style=filled, fillcolor="#fef9c3"',
    "request": 'shape=note, style=filled, fillcolor="#ffedd5"',
    "done": 'shape=box, style="filled,rounded", fillcolor="#dcfce7"',
    "program": 'shape=component, style=filled, fillcolor="#ede9fe"',
}
_TAKEN, _CURRENT = "#2563eb", "#dc2626"
_DOT_TAKEN = f', color="{_TAKEN}", penwidth=3'
_DOT_EDGES = {"flow": "solid", "handoff": "bold", "call": "dashed", "template": "dotted"}


def as_json(graph: Graph) -> dict[str, Any]:
    edges = [
        {"from": edge.source, "to": edge.target, "kind": edge.kind}
        | ({"label": edge.label} if edge.label else {})
        | ({"taken": True} if edge.taken else {})
        for edge in graph.edges
    ]
    drawn: dict[str, Any] = {"nodes": [node._asdict() for node in graph.nodes], "edges": edges}
    if graph.current:
        current = {name: value for name, value in graph.current._asdict().items() if value}
        drawn |= {"path": list(graph.path), "current": current}
    return drawn


def as_mermaid(graph: Graph) -> str:
    lines = ["flowchart TD"]
    for node in graph.nodes:
        opening, closing = _MERMAID_SHAPES[node.kind]
        lines.append(f"  {node.id}{opening}{_mermaid_text(node.label)}{closing}")
    for edge in graph.edges:
        label = f'|"{_mermaid_text(edge.label)}"|' if edge.label else ""
        lines.append(f"  {edge.source} {_MERMAID_ARROWS[edge.kind]}{label} {edge.target}")
    if graph.current:
        lines.append(f"  classDef taken stroke:{_TAKEN},stroke-width:3px")
        lines.append(f"  classDef current stroke:{_CURRENT},stroke-width:6px")
        if passed := [node for node in dict.fromkeys(graph.path) if node != graph.current.node]:
            lines.append(f"  class {','.join(passed)} taken")
        lines.append(f"  class {graph.current.node} current")
    if taken := [str(number) for number, edge in enumerate(graph.edges) if edge.taken]:
        lines.append(f"  linkStyle {','.join(taken)} stroke:{_TAKEN},stroke-width:3px")
    return "\n".join(lines)


def as_dot(graph: Graph) -> str:
    font = 'fontname="Helvetica", fontsize=11'
    lines = ["digraph rein {", f"  node [{font}];", f"  edge [{font}];"]
    marks = dict.fromkeys(graph.path, _DOT_TAKEN)
    if graph.current:
        marks[graph.current.node] = f', color="{_CURRENT}", penwidth=3, peripheries=2'
    for node in graph.nodes:
        look = _DOT_NODES[node.kind] + marks.get(node.id, "")
        lines.append(f'  {node.id} [label="{_dot_text(node.label)}", {look}];')
    for edge in graph.edges:
        label = f', label=" {_dot_text(edge.label)}"' if edge.label else ""
        look = f"style={_DOT_EDGES[edge.kind]}{_DOT_TAKEN if edge.taken else ''}"
        lines.append(f"  {edge.source} -> {edge.target} [{look}{label}];")
    return "\n".join([*lines, "}"])


def as_text(graph: Graph, format: str) -> str:
    if format == "json":
        return to_json(as_json(graph))
    return as_dot(graph) if format == "dot" else as_mermaid(graph)


def as_picture(graph: Graph, kind: str) -> bytes:
    """The graph as `svg` or `png`."""
    from reinpm.system.graphviz import render

    picture = render(as_dot(graph), kind)
    if kind == "svg":
        return picture
    end_of_header = 33
    return picture[:end_of_header] + _PNG_MARK + picture[end_of_header:]


def is_drawing(data: bytes) -> bool:
    """Whether these bytes are a graph that was written here, in any format."""
    is_text = data.startswith((b"flowchart TD", b"digraph rein {", b'{"nodes":['))
    return is_text or _PNG_MARK in data[:100] or b"<!-- Title: rein Pages" in data[:1000]


def _wrapped(label: str) -> list[str]:
    # A single line break only folds a line of source, so the words are folded anew.
    paragraphs = escaped(label[: _WIDTH * _MOST_LINES * 2]).split("\n\n")
    lines = [line for each in paragraphs for line in textwrap.wrap(each, _WIDTH)]
    return lines if len(lines) <= _MOST_LINES else [*lines[:_MOST_LINES], "…"]


def _mermaid_text(label: str) -> str:
    def coded(line: str) -> str:
        return re.sub(_MERMAID_MARK, lambda match: f"#{ord(match[0])};", line)

    return "<br/>".join(map(coded, _wrapped(label))) or " "


def _dot_text(label: str) -> str:
    marks = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return "\\n".join(line.translate(marks) for line in _wrapped(label))
