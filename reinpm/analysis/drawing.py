"""Write a graph as Mermaid, DOT or JSON, and have Graphviz draw it. Labels stay plain text."""

import re
import textwrap
from typing import Any

from reinpm.base.errors import ReinError
from reinpm.base.text import escaped
from reinpm.language.graph import Graph

_WIDTH, _MOST_LINES = 44, 30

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
_DOT_EDGES = {"flow": "solid", "handoff": "bold", "call": "dashed", "template": "dotted"}


def as_json(graph: Graph) -> dict[str, Any]:
    edges = [
        {"from": source, "to": target, "kind": kind, **({"label": label} if label else {})}
        for source, target, kind, label in graph.edges
    ]
    return {"nodes": [node._asdict() for node in graph.nodes], "edges": edges}


def as_mermaid(graph: Graph) -> str:
    lines = ["flowchart TD"]
    for node in graph.nodes:
        opening, closing = _MERMAID_SHAPES[node.kind]
        lines.append(f"  {node.id}{opening}{_mermaid_text(node.label)}{closing}")
    for edge in graph.edges:
        label = f'|"{_mermaid_text(edge.label)}"|' if edge.label else ""
        lines.append(f"  {edge.source} {_MERMAID_ARROWS[edge.kind]}{label} {edge.target}")
    return "\n".join(lines)


def as_dot(graph: Graph) -> str:
    font = 'fontname="Helvetica", fontsize=11'
    lines = ["digraph rein {", f"  node [{font}];", f"  edge [{font}];"]
    for node in graph.nodes:
        lines.append(f'  {node.id} [label="{_dot_text(node.label)}", {_DOT_NODES[node.kind]}];')
    for edge in graph.edges:
        label = f', label=" {_dot_text(edge.label)}"' if edge.label else ""
        lines.append(f"  {edge.source} -> {edge.target} [style={_DOT_EDGES[edge.kind]}{label}];")
    return "\n".join([*lines, "}"])


def as_picture(graph: Graph, kind: str) -> bytes:
    """The graph as `svg` or `png`."""
    import subprocess

    try:
        dot = as_dot(graph).encode()
        drawn = subprocess.run(["dot", f"-T{kind}"], input=dot, capture_output=True, timeout=60)
    except FileNotFoundError:
        hint = "install Graphviz, or write a .dot or .mmd file"
        raise ReinError(f"a .{kind} file needs Graphviz, and `dot` is not on PATH", hint) from None
    except subprocess.TimeoutExpired:
        raise ReinError("Graphviz took over 60 s", "draw less, with `--refs`") from None
    if drawn.returncode:
        reason = drawn.stderr.decode(errors="replace").strip()
        raise ReinError(f"Graphviz failed: {reason}", "draw less, with `--refs`")
    return drawn.stdout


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
