"""Follow a case's answers along a path: which are due in a function, and which lie ahead."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from reinpm.language.keys import hand_offs, parts_of
from reinpm.language.units import Unit
from scopes.walks import components


class Pending(NamedTuple):
    """The pinned answers that a path may yet ask, as one bit for each."""

    bits: int
    depth: int  # in `await`s; with no bits, any depth past 0 is 1
    entries: frozenset[tuple[str, int]] = frozenset()  # so far, into the functions that they name

    @property
    def size(self) -> int:
        return self.bits.bit_count()


class Due(NamedTuple):
    """The pending answers, sorted out on one entry into a function."""

    keys: Mapping[str, str]  # of the function's own answers, by name
    inside: Mapping[str, int]  # those behind its `await`s, by the name of the answer
    later: Pending


class Pins:
    def __init__(self, entry: Unit, answers: Mapping[str, object]) -> None:
        self._entry, self.answers = entry, answers
        self._keys = [(key, parts_of(key)) for key in answers]
        self.all = Pending((1 << len(answers)) - 1, 0)
        self._naming: dict[tuple[int, str], int] = {}
        for number, (_, parts) in enumerate(self._keys):
            for depth, part in enumerate(parts):
                place = depth, part.label
                self._naming[place] = self._naming.get(place, 0) | 1 << number
        self._ahead: dict[tuple[int, Unit], int] = {}

    def due(self, unit: Unit, pending: Pending) -> Due:
        label = unit.label(self._entry)
        bits, depth = pending.bits, pending.depth
        entries = dict(pending.entries)
        entries[label] = entries.get(label, 0) + 1
        keys: dict[str, str] = {}
        inside: dict[str, int] = {}
        for number in _numbers(bits & self._naming.get((depth, label), 0)):
            key, parts = self._keys[number]
            if parts[depth].entry == entries[label]:
                name, bits = parts[depth].name, bits ^ 1 << number
                if depth == len(parts) - 1:
                    keys[name] = key
                else:
                    inside[name] = inside.get(name, 0) | 1 << number
        return Due(keys, inside, Pending(bits, depth, frozenset(entries.items())))

    def onward(self, due: Due, callee: Unit, awaited: str | None) -> Pending:
        """What is pending in a function that is called. It forgets all that makes no difference."""
        later = due.later
        if awaited:
            later = Pending(due.inside.get(awaited, 0), later.depth + 1)
        depth = later.depth
        bits = later.bits and later.bits & self._reachable(depth, callee)
        if not bits:
            return Pending(0, min(depth, 1))
        counted = (each for each in later.entries if bits & self._naming.get((depth, each[0]), 0))
        return Pending(bits, depth, frozenset(counted))

    def _reachable(self, depth: int, start: Unit) -> int:
        """The answers in the functions that hand-offs lead to."""
        if (depth, start) not in self._ahead:
            leaders = components([start], _callees)
            bits = dict.fromkeys(leaders.values(), 0)
            for unit, leader in reversed(leaders.items()):  # each after all that it leads to
                bits[leader] |= self._naming.get((depth, unit.label(self._entry)), 0)
                for callee in _callees(unit):
                    bits[leader] |= bits[leaders[callee]]
            self._ahead |= {(depth, unit): bits[leader] for unit, leader in leaders.items()}
        return self._ahead[depth, start]


def _callees(unit: Unit) -> list[Unit]:
    return [callee for callee, _ in hand_offs(unit)]


def _numbers(bits: int) -> Iterator[int]:
    while bits:
        yield (number := bits.bit_length() - 1)
        bits ^= 1 << number
