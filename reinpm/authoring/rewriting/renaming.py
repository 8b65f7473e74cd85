"""Rename a parameter, a field or an answer, with its reads, its callers and its keys."""

from collections.abc import Iterator

from reinpm.authoring.rewriting.keys import Renames, with_renames
from reinpm.authoring.rewriting.long_lines import kept_short
from reinpm.authoring.rewriting.rewrite import Rewrite
from reinpm.authoring.rewriting.source import NOT_REWRITABLE, SourceCode
from reinpm.authoring.rewriting.trial import refuse_failures
from reinpm.base import codes
from reinpm.base.errors import ReinError
from reinpm.language.edits import Edit, replace
from reinpm.language.names import Symbol, fields_of, parameters_of
from reinpm.language.tokens import is_name
from reinpm.language.tree import Field
from reinpm.language.units import Unit


def rename_value(source: SourceCode, symbol: Symbol, new: str) -> Rewrite:
    """Raises, with the reason, if the name cannot be taken or the rename would add a failure."""
    rewrite = kept_short(source, planned_rename(source, symbol, new), wrap=False)
    refuse_failures(source, rewrite)
    return rewrite


def planned_rename(source: SourceCode, symbol: Symbol, new: str) -> Rewrite:
    old = symbol.name
    if not is_name(new):
        hint = "use letters, digits and `_`, and no keyword"
        raise ReinError(codes.USAGE, f"`{new}` cannot be a name", hint)
    if not source.owns(symbol.unit):
        raise ReinError(NOT_REWRITABLE, f"`{old}` is declared in another program")
    if new == old:
        return Rewrite(f"Rename `{old}`")
    if any(new in names for names in _namespaces(source, symbol)):
        raise ReinError(NOT_REWRITABLE, f"there is already a `{new}` beside `{old}`")
    source.refuse_unparsed(old)
    edits: dict[str, list[Edit]] = {}
    for occurrence in source.names.occurrences(symbol):
        edits.setdefault(occurrence.unit.name, []).append(replace(occurrence.span, new))
    rewrite = source.edited(f"Rename `{old}` to `{new}`", edits)
    return with_renames(source, rewrite, renamed_keys(source, symbol, new))


def _holders(source: SourceCode, symbol: Symbol) -> Iterator[Unit]:
    """The functions in which it is a parameter or an answer."""
    if symbol.kind != "field":
        yield from [symbol.unit] if source.owns(symbol.unit) else []
        return
    mentions = dict.fromkeys(each.unit for each in source.names.occurrences(symbol))
    yield from (unit for unit in mentions if parameters_of(unit).get(symbol.name) == symbol)


def _namespaces(source: SourceCode, symbol: Symbol) -> Iterator[set[str]]:
    for struct in symbol.unit.structs.values():
        if symbol.node in struct.fields:
            yield set(struct.by_name)
    for unit in _holders(source, symbol):
        awaits = unit.function.awaits if unit.function else ()
        yield {*parameters_of(unit), *(each.answer.name for each in awaits)}


def renamed_keys(source: SourceCode, symbol: Symbol, new: str) -> Renames:
    """Those of this program's own functions, wherever the symbol is declared."""
    old, values, inputs, fields = symbol.name, {}, {}, {}
    for unit in _holders(source, symbol):
        if old not in unit.inputs:
            values[unit.name, old] = new
        elif f"{unit.name}.rein" == source.manifest.entry:
            inputs[old] = new
    for unit in source.units.values() if symbol.kind == "field" else ():
        for statement in unit.function.awaits if unit.function else ():
            if fields_of(unit, statement.answer.type).get(old) == symbol:
                fields[unit.name, statement.answer.name, old] = new
    is_string = isinstance(symbol.node, Field) and symbol.node.type.kind == "string"
    strings = {old: new} if fields and is_string else {}
    return Renames(values=values, fields=fields, inputs=inputs, strings=strings)
