"""Who calls whom among programs: down from one program, and up from one name."""

from collections import deque
from typing import Any, NamedTuple

from reinpm.gate import Gate
from reinpm.locate import unknown_name
from reinpm.refusal import Refusal
from resolver.binding import Binding, Copy
from resolver.closure import Function, Link, entry_of
from scopes.catalog import Catalog, Program


class Branch(NamedTuple):
    """A program and those that it calls. They are listed under its first branch only."""

    name: str
    version: str | None
    source: str | None
    missing: bool
    repeated: bool  # its calls are under an earlier branch
    warning: str | None
    calls: "list[Branch]"

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"calls": [call.to_json() for call in self.calls]}


class Chain(NamedTuple):
    names: list[str]
    missing: bool  # its last program is


def tree(catalog: Catalog, program: Program | Copy) -> Branch:
    """The programs that a run of this one can reach."""
    gate = Gate(catalog)
    start = entry_of(gate.copy_of(program))
    closure = gate.linker.closure([start])
    if closure.too_large or gate.loader.unit(start) is None:
        raise Refusal(start.copy.program.name, gate.examine(start.copy).failures)
    calls: dict[Copy, dict[str, Binding]] = {}
    for caller, reference, _, binding in closure.crossings:
        if binding and reference.program and binding.copy is not caller.copy:
            calls.setdefault(caller.copy, {})[reference.program] = binding
    unread = {f.copy: f.name for f in closure.functions if _is_unread(gate, f)}

    top: list[Branch] = []
    shown: set[Copy] = set()
    stack = [(top, start.copy.program.name, Binding(start.copy, gate.binder.breakage(start.copy)))]
    while stack:
        siblings, name, (copy, fault, wanted, _) = stack.pop()
        source = copy.source if copy else wanted
        warning = fault.message if fault and fault.level != "review" else None
        if copy in unread and not warning:
            warning = f"{unread[copy]}.rein cannot be read, so some calls may be left out"
        branch = Branch(
            name,
            copy.program.manifest.version if copy else None,
            source.identity if source else None,
            copy is None,
            copy in shown and copy in calls,
            warning,
            [],
        )
        siblings.append(branch)
        if copy and copy not in shown:
            shown.add(copy)
            stack += ((branch.calls, *call) for call in sorted(calls.get(copy, {}).items())[::-1])
    return top[0]


def why(catalog: Catalog, name: str) -> list[Chain]:
    """The shortest chain of programs down to `name`, from each visible one that reaches it."""
    gate = Gate(catalog)
    starts = [entry_of(gate.copy_of(program)) for program in catalog.visible()]
    whole = gate.linker.closure(starts, bounded=False)
    ends = [
        link for link in whole.crossings if link.reference.program == name and not link.is_local
    ]
    if not ends and catalog.find(name) is None:
        raise unknown_name(catalog, name)
    callers = gate.linker.callers(whole)
    # Walk up from the calls to `name`. A link inside a program adds nothing to a chain.
    onward: dict[Function, Link] = {}
    queue = deque(ends)
    while queue:
        link = queue.popleft()
        if link.caller not in onward:
            onward[link.caller] = link
            for above in callers.get(link.caller, ()):
                (queue.appendleft if above.is_local else queue.append)(above)
    return [
        _chain(start, onward, name)
        for start in starts
        if start in onward and start.copy.program.name != name
    ]


def _chain(start: Function, onward: dict[Function, Link], name: str) -> Chain:
    names, link = [start.copy.program.name], onward[start]
    while True:
        if not link.is_local:
            names.append(str(link.reference.program))
        if names[-1] == name or link.target is None:
            return Chain(names, link.target is None)
        link = onward[link.target]


def _is_unread(gate: Gate, function: Function) -> bool:
    unit = gate.loader.unit(function)
    return unit is not None and unit.file is None
