"""Walk from a function to every function that it can reach, through any number of programs."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from resolver.binding import Binder, Binding, Copy

MAX_PROGRAMS = 2000


class Function(NamedTuple):
    """One file of one program. `name` is its path from the root, less `.rein`."""

    copy: Copy
    name: str


class Reference(Protocol):
    """`program` is None within one program, and `path` is None for a program's entry."""

    @property
    def program(self) -> str | None: ...
    @property
    def path(self) -> str | None: ...
    @property
    def at(self) -> int: ...


class Provider(Protocol):
    """All that the resolver knows of the language."""

    def references(self, function: Function) -> Sequence[Reference]: ...


class Link(NamedTuple):
    """One reference, resolved. It has a `binding` if it names a program."""

    caller: Function
    reference: Reference
    target: Function | None
    binding: Binding | None

    @property
    def is_local(self) -> bool:
        return self.target is not None and self.target.copy is self.caller.copy


class Closure(NamedTuple):
    """Every function reached, nearest first, each with the link that first led to it."""

    functions: dict[Function, Link | None]
    crossings: list[Link]  # the links that name a program
    copies: dict[Copy, None]

    @property
    def too_large(self) -> bool:
        return len(self.copies) > MAX_PROGRAMS

    def chain(self, function: Function) -> tuple[str, ...]:
        """The local names of the programs from the start down to a function's own."""
        names = [function.copy.program.name]
        while link := self.functions[function]:
            if not link.is_local:
                names.append(link.caller.copy.program.name)
            function = link.caller
        return tuple(reversed(names))


def entry_of(copy: Copy) -> Function:
    return Function(copy, copy.program.manifest.entry.removesuffix(".rein"))


class Linker:
    """Resolves each function's references once, however many closures hold it."""

    def __init__(self, binder: Binder, provider: Provider) -> None:
        self._binder, self._provider = binder, provider
        self._links: dict[Function, list[Link]] = {}

    def links(self, function: Function) -> list[Link]:
        if function not in self._links:
            references = self._provider.references(function)
            self._links[function] = [self._link(function, each) for each in references]
        return self._links[function]

    def closure(self, starts: Iterable[Function], *, bounded: bool = True) -> Closure:
        """The closure of some functions. A bounded walk stops once it is too large."""
        closure = Closure(dict.fromkeys(starts), [], {})
        queue = list(closure.functions)
        for function in queue:
            closure.copies[function.copy] = None
            if bounded and closure.too_large:
                break
            for link in self.links(function):
                if link.binding:
                    closure.crossings.append(link)
                if link.target and link.target not in closure.functions:
                    closure.functions[link.target] = link
                    queue.append(link.target)
        return closure

    def callers(self, closure: Closure) -> dict[Function, list[Link]]:
        """The links into each function of a closure."""
        callers: dict[Function, list[Link]] = {}
        for function in closure.functions:
            for link in self.links(function):
                if link.target:
                    callers.setdefault(link.target, []).append(link)
        return callers

    def reaching(self, closure: Closure, ends: Iterable[Function]) -> set[Function]:
        """The functions of a closure from which one of `ends` can be reached."""
        found = set(ends)
        callers = self.callers(closure) if found else {}
        queue = list(found)
        for function in queue:
            queue += (new := {link.caller for link in callers.get(function, ())} - found)
            found |= new
        return found

    def _link(self, caller: Function, reference: Reference) -> Link:
        if reference.program is None:
            return Link(caller, reference, Function(caller.copy, reference.path or ""), None)
        binding = self._binder.bind(caller.copy, reference.program)
        target = None
        if binding.copy:
            path = reference.path
            target = Function(binding.copy, path) if path else entry_of(binding.copy)
        return Link(caller, reference, target, binding)
