"""Read the public surface off a program's files, whatever state they are in."""

from collections.abc import Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

from reinpm.gate import Gate
from reinpm.language.answers import describe
from reinpm.language.keys import Entered, Keys, asked, awaited, hand_offs, key_of
from reinpm.language.tree import STRUCT_SUFFIX, Call, Field
from reinpm.language.units import Unit
from reinpm.program_files import source_names
from reinpm.surface.model import Key, Level, Shape, Signature, Surface
from resolver.binding import Copy
from resolver.closure import Function, entry_of
from scopes.catalog import Catalog, Program


def surface_of(catalog: Catalog, program: Program | Copy) -> Surface:
    """The surface of a program. What a missing program or a broken file hides is `unknown`."""
    gate = Gate(catalog)
    copy = gate.copy_of(program)
    entry = entry_of(copy)
    names = [] if copy.program.lone else source_names(copy)
    public = [entry, *(Function(copy, n) for n in names if "/" not in n and n != entry.name)]
    gate.link(gate.linker.closure(public))
    units = [gate.loader.unit(each) or Unit(each.name, None, None) for each in public]
    flows = [u for u in units if not u.template and not u.name.endswith(STRUCT_SUFFIX)]
    levels = _Levels(units[0]).behind([units[:1], flows])
    return Surface(entry.name, {unit.name: _signature(unit) for unit in units}, levels)


def _signature(unit: Unit) -> Signature:
    struct = next(iter(unit.structs.values()), None)
    if struct and unit.name.endswith(STRUCT_SUFFIX):
        return Signature(kind="struct", declared=None, parameters=_shapes(struct.fields, unit))
    if unit.function is None or unit.parameters is None:
        return Signature(kind="unknown", declared=None, parameters={})
    return Signature(
        kind="template" if unit.template else "flow",
        declared=unit.function.name,
        parameters=_shapes(unit.parameters.values(), unit),
    )


def _shapes(fields: Iterable[Field], unit: Unit) -> dict[str, Shape]:
    return {field.name: _shape(describe(field, unit)) for field in fields}


def _shape(described: Mapping[str, Any]) -> Shape:
    fields = {field["name"]: _shape(field) for field in described.get("fields", ())}
    return Shape(type=described["type"], options=described["options"] or [], fields=fields)


class _Levels:
    """Numbers each set of functions that a run or an `await` starts at, and reads its keys."""

    def __init__(self, entry: Unit) -> None:
        self._entry = entry
        self._keys = Keys(entry)
        self._starts: list[frozenset[Entered]] = []
        self._numbers: dict[frozenset[Entered], int] = {}

    def behind(self, roots: Iterable[Iterable[Unit]]) -> list[Level]:
        self._starts += (frozenset((unit, frozenset()) for unit in units) for units in roots)
        return [self._level(starts) for starts in self._starts]  # it grows meanwhile

    def _level(self, starts: frozenset[Entered]) -> Level:
        reached = self._keys.reach(starts)
        units = {unit for entered in reached.values() for unit, _ in entered}
        keys = {}
        # The second entry stands for every retry.
        for number in (1, 2) if _has_cycle(units) else (1,):
            for label in sorted(reached):
                if any(any(asked(*each)) for each in reached[label]):
                    again = label if number == 1 else f"{label}#{number}"
                    for unit, given in self._keys.entered(starts, again):
                        for field in asked(unit, given):
                            keys[key_of("", label, number, field.name)] = self._key(field, unit)
        unknown = {label for unit in units for label in self._unknown(unit)}
        return Level(keys=keys, unknown=sorted(unknown))

    def _key(self, field: Field, unit: Unit) -> Key:
        inside = frozenset(awaited(unit, field.name))
        if inside and inside not in self._numbers:
            self._numbers[inside] = len(self._starts)
            self._starts.append(inside)
        return Key(shape=_shape(describe(field, unit)), inside=self._numbers.get(inside))

    def _unknown(self, unit: Unit) -> Iterator[str]:
        if unit.function is None or unit.parameters is None:
            yield unit.label(self._entry)
            return
        works = (each.work for each in unit.function.awaits if each.is_call)
        for call in (*unit.function.returned_calls, *works):
            if isinstance(call, Call) and call.ref and unit.follow(call.ref) is None:
                yield f"@{call.ref.program}" if call.ref.program else str(call.ref.path)


def _has_cycle(units: Iterable[Unit]) -> bool:
    graph = {unit: [callee for callee, _ in hand_offs(unit)] for unit in units}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError:
        return True
    return False
