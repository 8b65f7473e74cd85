"""The branches of a program's own functions, and which of them no case reaches."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from reinpm.base.errors import listed
from reinpm.language.tree import Block, If, Switch
from reinpm.language.units import Unit


class Branch(NamedTuple):
    file: str
    line: int
    branch: str


def is_own(unit: Unit, entry: Unit) -> bool:
    """Whether a file is of the program that `entry` starts."""
    return unit.label(entry) == unit.name


def uncovered(
    entry: Unit, possible: Iterable[tuple[Unit, int]], reached: Iterable[tuple[Unit, int]]
) -> list[Branch]:
    """The branches that hold a statement that some path reaches, and none that is `reached`."""
    could, did = _by_unit(possible), _by_unit(reached)
    missed = []
    for unit in could:
        if unit.function and unit.file and is_own(unit, entry):
            for at, words, span in _branches(unit.function.body):
                if _holds(span, could[unit]) and not _holds(span, did.get(unit, ())):
                    line, _ = unit.file.lines.position(at)
                    missed.append(Branch(f"{unit.name}.rein", line, words))
    return sorted(missed)


def _branches(block: Block) -> Iterator[tuple[int, str, range]]:
    """Each with its place, its description, and the offsets of the statements that it leads to."""
    for statement in block.statements:
        if isinstance(statement, If):
            yield statement.at, "the condition holds", range(statement.at, statement.body.end)
            yield from _branches(statement.body)
            yield statement.at, "the condition fails", range(statement.body.end, block.end)
        elif isinstance(statement, Switch):
            for tags, body in statement.cases:
                members = listed((str(tag.value) for tag in tags), "or", '"')
                yield tags[0].at, f"case {members}", range(tags[0].at, body.end)
                yield from _branches(body)


def _by_unit(statements: Iterable[tuple[Unit, int]]) -> dict[Unit, list[int]]:
    offsets: dict[Unit, list[int]] = {}
    for unit, at in statements:
        offsets.setdefault(unit, []).append(at)
    return offsets


def _holds(span: range, offsets: Iterable[int]) -> bool:
    return any(at in span for at in offsets)
