"""Turn a checked program into a graph of its decisions."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from reinpm.language.evaluator import Visit
from reinpm.language.steps import Done, Question, Request
from reinpm.language.tokens import pieces
from reinpm.language.tree import (
    Await,
    Block,
    Call,
    Comparison,
    Condition,
    Field,
    If,
    Logic,
    Read,
    Return,
    Switch,
    Text,
)
from reinpm.language.units import Unit

NodeKind = Literal["function", "question", "request", "done", "program"]
EdgeKind = Literal["flow", "handoff", "call", "template"]

_MAX_SKETCH = 2000


class Node(NamedTuple):
    id: str
    kind: NodeKind
    function: str
    label: str


class Edge(NamedTuple):
    source: str
    target: str
    kind: EdgeKind
    label: str | None = None
    taken: bool = False


class Current(NamedTuple):
    """Where a walk stands, and the step that it gives there."""

    node: str
    kind: Literal["question", "request", "done"]
    key: str | None


class Graph(NamedTuple):
    nodes: list[Node]
    edges: list[Edge]
    path: Sequence[str] = ()  # the nodes that a walk has passed, in order
    current: Current | None = None


class Walked(NamedTuple):
    """A walk to mark: the places that it passed, and the step that it came to."""

    trail: Sequence[Visit]
    step: Question | Request | Done


# Where the flow stands: the nodes that it leaves, each with the answer that it leaves by.
_Exits = list[tuple[Node, str | None]]


def decisions(entry: Unit, walked: Walked | None = None) -> Graph:
    """Each function that the entry reaches, with its questions, requests and ends."""
    builder = _Builder(entry)
    for unit in builder.queue:
        if unit.function and not unit.template:
            builder.block(unit, unit.function.body, [(builder.function(unit), None)])
    return _marked(builder, walked) if walked else Graph(builder.nodes, builder.edges)


def references_only(graph: Graph) -> Graph:
    """The same graph with only functions, programs and the references between them."""
    kept = {node.function: node for node in graph.nodes if node.kind in ("function", "program")}
    owner = {node.id: kept[node.function].id for node in graph.nodes}
    taken: dict[Edge, bool] = {}
    for edge in graph.edges:
        if edge.kind != "flow":
            reference = Edge(owner[edge.source], edge.target, edge.kind)
            taken[reference] = edge.taken or taken.get(reference, False)
    return Graph(
        list(kept.values()),
        [edge._replace(taken=is_taken) for edge, is_taken in taken.items()],
        [node for node, _ in groupby(owner[each] for each in graph.path)],
        graph.current and graph.current._replace(node=owner[graph.current.node]),
    )


def _marked(builder: "_Builder", walked: Walked) -> Graph:
    """Inside another program, a walk stays at that program's node."""
    path = [builder.nodes[0]]
    cases: dict[int, str] = {}  # by which each `switch` was left, by its position in the path
    for visit in walked.trail:
        node = builder.places.get(visit._replace(case=None), path[-1])
        if node != path[-1]:
            path.append(node)
        if visit.case and visit._replace(case=None) in builder.places:
            cases[len(path) - 1] = visit.case
    moves = {(a.id, b.id, cases.get(number)) for number, (a, b) in enumerate(pairwise(path))}
    said = {node.id for node in path if node.kind in ("request", "done")}

    def is_taken(edge: Edge) -> bool:
        if edge.kind == "template":
            return edge.source in said
        return any((edge.source, edge.target, case) in moves for case in (None, edge.label))

    step = walked.step
    return Graph(
        builder.nodes,
        [edge._replace(taken=is_taken(edge)) for edge in builder.edges],
        [node.id for node in path],
        Current(path[-1].id, step.kind, None if step.kind == "done" else step.key),
    )


class _Builder:
    def __init__(self, entry: Unit) -> None:
        self.entry = entry
        self.nodes: list[Node] = []
        self.edges: list[Edge] = []
        self.queue: list[Unit] = []
        self.places: dict[Visit, Node] = {}
        self._named: dict[str, Node] = {}
        self._requests: dict[tuple[Unit, str], tuple[Field, Node]] = {}
        self.function(entry)

    def function(self, unit: Unit) -> Node:
        if unit.name not in self._named:
            self._named[unit.name] = self._node("function", unit.name, unit.name)
            self.queue.append(unit)
        return self._named[unit.name]

    def block(self, unit: Unit, block: Block, exits: _Exits) -> None:
        for statement in block.statements:
            if isinstance(statement, If):
                taken, exits = self._branch(unit, statement.condition, exits)
                self.block(unit, statement.body, taken)
            elif isinstance(statement, Switch):
                node = self._decision(unit, statement.read, exits)
                for tags, body in statement.cases:
                    self.block(unit, body, [(node, str(tag.value)) for tag in tags])
            elif isinstance(statement, Await):
                exits = [(self._request(unit, statement, exits), None)]
            elif isinstance(statement, Return):
                self.places[Visit(unit, statement.at)] = self._return(unit, statement.value, exits)

    def _return(self, unit: Unit, value: Text | Call, exits: _Exits) -> Node:
        if not isinstance(value, Call) or _is_text(unit, value):
            return self._said(unit, "done", value, exits)
        target = self._target(unit, value)
        self._join(exits, target, "handoff")
        for node in dict.fromkeys(node for node, _ in exits):
            self._templates(unit, node, _nested_calls(value))
        return target

    def _request(self, unit: Unit, statement: Await, exits: _Exits) -> Node:
        answer = statement.answer
        if call := statement.call:
            node = self._node("request", unit.name, answer.description)
            self._join(exits, node, "flow")
            target = self._target(unit, call)
            self.places[Visit(unit, statement.at, calling=True)] = target
            self._join([(node, None)], target, "call")
            self._templates(unit, node, _nested_calls(call))
        else:
            node = self._said(unit, "request", statement.work, exits)
        self._requests[unit, answer.name] = answer, node
        self.places[Visit(unit, statement.at)] = node
        return node

    def _said(self, unit: Unit, kind: NodeKind, text: Text | Call, exits: _Exits) -> Node:
        node = self._node(kind, unit.name, _sketch(unit, text))
        self._join(exits, node, "flow")
        if isinstance(text, Call):
            self._templates(unit, node, iter([text, *_nested_calls(text)]))
        return node

    def _branch(self, unit: Unit, condition: Condition, exits: _Exits) -> tuple[_Exits, _Exits]:
        """The exits by which a condition holds, and those by which it does not."""
        if not isinstance(condition, Logic):
            read = condition.read if isinstance(condition, Comparison) else condition
            node = self._decision(unit, read, exits)
            if not isinstance(condition, Comparison):
                return [(node, "yes")], [(node, "no")]
            field = self._field(unit, read)
            tag, members = str(condition.tag.value), field.type.members if field else {}
            others = [member for member in members if member != tag] if len(members) < 6 else []
            equal: _Exits = [(node, tag)]
            unequal: _Exits = [(node, " | ".join(others) or f"not {tag}")]
            return (equal, unequal) if condition.equal else (unequal, equal)
        settled: _Exits = []
        for operand in condition.operands:
            held, failed = self._branch(unit, operand, exits)
            exits, stopped = (held, failed) if condition.operator == "&&" else (failed, held)
            settled += stopped
        return (settled, exits) if condition.operator == "||" else (exits, settled)

    def _decision(self, unit: Unit, read: Read, exits: _Exits) -> Node:
        """The node that a read branches from: the request that has just given it, or a new one."""
        _, request = self._requests.get((unit, read.name), (None, None))
        if request and read.field is None and exits == [(request, None)]:
            self.places[Visit(unit, read.at)] = request
            return request
        field = self._field(unit, read)
        node = self._node("question", unit.name, field.description if field else read.written)
        self.places[Visit(unit, read.at)] = node
        self._join(exits, node, "flow")
        return node

    def _field(self, unit: Unit, read: Read) -> Field | None:
        """None where the struct that declares it is a missing program's."""
        answer, _ = self._requests.get((unit, read.name), (None, None))
        field = (unit.parameters or {}).get(read.name) or answer
        if field is None or read.field is None:
            return field
        return (unit.fields(field.type) or {}).get(read.field)

    def _target(self, unit: Unit, call: Call) -> Node:
        assert call.ref
        callee = unit.follow(call.ref)
        if callee and callee.label(self.entry) == callee.name:
            return self.function(callee)
        name = f"@{call.ref.program}" + (f"/{call.ref.path}" if call.ref.path else "")
        if name not in self._named:
            self._named[name] = self._node("program", name, name if callee else f"{name} (missing)")
        return self._named[name]

    def _templates(self, unit: Unit, node: Node, calls: Iterator[Call]) -> None:
        for target in dict.fromkeys(self._target(unit, call) for call in calls if call.ref):
            self.edges.append(Edge(node.id, target.id, "template"))

    def _node(self, kind: NodeKind, function: str, label: str) -> Node:
        self.nodes.append(Node(f"n{len(self.nodes)}", kind, function, label))
        return self.nodes[-1]

    def _join(self, exits: _Exits, target: Node, kind: EdgeKind) -> None:
        self.edges += (Edge(node.id, target.id, kind, answer) for node, answer in exits)


def _is_text(unit: Unit, call: Call) -> bool:
    callee = unit.callee(call)
    return callee is not None and callee.template is not None


def _nested_calls(call: Call) -> Iterator[Call]:
    for argument in call.arguments.values():
        if isinstance(argument.value, Call):
            yield argument.value
            yield from _nested_calls(argument.value)


def _sketch(unit: Unit, value: object) -> str:
    """A text with its templates filled in, and `${name}` for each value."""
    if isinstance(value, Read):
        return f"${{{value.written}}}"
    if isinstance(value, Text):
        return "".join(pieces(value, lambda read: _sketch(unit, read)))
    if not isinstance(value, Call):
        return ""
    callee = unit.callee(value)
    if callee is None or callee.template is None:
        return value.name
    arguments = {name: _sketch(unit, argument.value) for name, argument in value.arguments.items()}
    text = "".join(pieces(callee.template, lambda read: arguments.get(read.name, ""))[:_MAX_SKETCH])
    return text if len(text) <= _MAX_SKETCH else text[:_MAX_SKETCH] + "…"
