"""List what a file declares, and search all that the programs around an editor declare."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from reinpm.analysis.audit import functions_of
from reinpm.analysis.live import LiveProgram, own_programs
from reinpm.analysis.workspace import Workspace
from reinpm.assist.source_files import Place, SourceFile
from reinpm.assist.spelling import matcher, type_of
from reinpm.language.names import SymbolKind
from reinpm.language.tree import Field, File, Function, Struct
from resolver.binding import Copy
from resolver.findings import START, Span
from scopes.catalog import catalog_from, program_at
from scopes.climbing import program_folder_above

MOST_FOUND = 500


class Declared(NamedTuple):
    name: str
    kind: SymbolKind
    detail: str
    whole: Span
    name_span: Span
    children: "Sequence[Declared]" = ()


class FoundSymbol(NamedTuple):
    name: str
    kind: SymbolKind
    program: str
    place: Place


def outline(tree: File) -> list[Declared]:
    named = [*map(_struct, tree.structs), *(_function(f) for f in tree.functions if f.name)]
    return sorted(named, key=lambda each: each.whole)


def as_declared(source: SourceFile) -> Declared:
    """A file's function, under the name that traces give it."""
    function, program = source.unit.function, source.file.copy.program.name
    if function is None or not source.is_code:
        return Declared(source.file.name, "function", program, START, START)
    whole = Span(function.at, function.end)
    return Declared(source.file.name, "function", program, whole, function.name_span)


def search(
    query: str, open_programs: Iterable[LiveProgram], folders: Iterable[str]
) -> list[FoundSymbol]:
    """The functions and structs whose names fit a query."""
    fits = matcher(query)
    everything = _declared_in(_programs(open_programs, folders))
    return list(islice((each for each in everything if fits(each.name)), MOST_FOUND))


def _programs(
    open_programs: Iterable[LiveProgram], folders: Iterable[str]
) -> Iterable[tuple[Workspace, Copy]]:
    found: dict[str, tuple[Workspace, Copy]] = {}
    for live in open_programs:
        for copy in (live.copy, *own_programs(live)):
            found.setdefault(copy.place, (live, copy))
    for folder in folders:
        workspace = Workspace(catalog_from(folder))
        around = program_folder_above(folder)
        copies = [workspace.copy_of(program_at(around))] if around else []
        for copy in (*copies, *own_programs(workspace)):
            found.setdefault(copy.place, (workspace, copy))
    return found.values()


def _declared_in(programs: Iterable[tuple[Workspace, Copy]]) -> Iterator[FoundSymbol]:
    for workspace, copy in programs:
        for file in functions_of(workspace.review_gate, copy):
            parsed, path = workspace.parses.parsed(file), f"{copy.place}/{file.file}"
            if parsed and parsed.file and path.endswith(".rein"):
                for each in outline(parsed.file):
                    name = file.name if each.kind == "function" else each.name
                    place = Place(path, parsed.lines.text, each.name_span)
                    yield FoundSymbol(name, each.kind, copy.program.name, place)


def _struct(struct: Struct) -> Declared:
    fields = [_field(field, "field") for field in struct.fields]
    return Declared(
        struct.name, "struct", "", Span(struct.at, struct.end), struct.name_span, fields
    )


def _function(function: Function) -> Declared:
    values = [_field(each.answer, "answer") for each in function.awaits]
    if isinstance(function.parameter, Field):
        values.insert(0, _field(function.parameter, "parameter"))
    whole = Span(function.at, function.end)
    return Declared(function.name, "function", "", whole, function.name_span, values)


def _field(field: Field, kind: SymbolKind) -> Declared:
    return Declared(field.name, kind, type_of(field), Span(field.at, field.end), field.name_span)
