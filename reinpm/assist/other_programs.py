"""Carry a rename or a move into the user's other programs: their calls, and their tests' keys."""

from collections.abc import Callable, Iterator

from reinpm.analysis.audit import functions_of
from reinpm.analysis.live import LiveProgram
from reinpm.assist.navigation import uses_of
from reinpm.assist.source_files import SourceFile, source_of
from reinpm.authoring.rewriting.keys import Renames, edits_to_tests
from reinpm.authoring.rewriting.long_lines import kept_short
from reinpm.authoring.rewriting.renaming import renamed_keys
from reinpm.authoring.rewriting.rewrite import Rewrite
from reinpm.authoring.rewriting.source import SourceCode, is_rewritable
from reinpm.authoring.rewriting.trial import refuse_failures, refuse_oversize
from reinpm.base.errors import ReinError
from reinpm.language.edits import Edit, replace
from reinpm.language.names import Symbol
from reinpm.language.tree import STRUCT_SUFFIX, Ref
from resolver.binding import Copy
from resolver.closure import ProgramFile

VALUE_KINDS = ("field", "parameter", "answer")

Edits = dict[Copy, dict[str, list[Edit]]]  # by program, and by the name of the file
KeysIn = Callable[[Copy], Renames]


def with_rename(rewrite: Rewrite, home: SourceFile, symbol: Symbol, new: str) -> Rewrite:
    """Raises, with the reason, if that would add a failure to one of them."""
    live = home.live
    edits: Edits = {}
    for source, occurrence in uses_of(home, symbol):
        if occurrence.role == "use" and occurrence.symbol.kind != "import":
            _add(edits, source.file, replace(occurrence.span, new))

    def keys_in(copy: Copy) -> Renames:
        found = Renames()
        if symbol.kind in VALUE_KINDS and is_rewritable(copy):
            program = SourceCode(live, copy)
            for twin in _twins(program, home, symbol):
                found = found.joined(renamed_keys(program, twin, new))
        return found

    parts = list(_parts(live, home.file.copy, edits, keys_in))
    whole = _with(rewrite, parts)
    for program, _ in parts:
        _naming(program, refuse_failures, whole)
    return whole


def with_moves(rewrite: Rewrite, live: LiveProgram, home: Copy, *, is_sure: bool) -> Rewrite:
    """Raises if a line of theirs would grow too long, unless the move `is_sure` to be made."""
    own = SourceCode(live, home)
    moves = {own.name(old): own.name(new) for old, new in rewrite.moves.items()}
    if not moves:
        return rewrite
    edits: Edits = {}
    for old, new in moves.items():
        for caller, ref in _paths_into(live, ProgramFile(home, old)):
            written = f"@{ref.program}/{new.removesuffix(STRUCT_SUFFIX)}"
            _add(edits, caller, replace(ref, written))

    def keys_in(copy: Copy) -> Renames:
        return Renames(functions=moves if copy.place == home.place else {})

    parts = list(_parts(live, home, edits, keys_in))
    for program, part in () if is_sure else parts:
        _naming(program, refuse_oversize, part)
    return _with(rewrite, parts)


def _paths_into(live: LiveProgram, file: ProgramFile) -> Iterator[tuple[ProgramFile, Ref]]:
    """Each `@program/path` that leads to a file. No import can name one inside a program."""
    wanted = file.copy.place, file.name
    for caller in live.callers.get(wanted, ()):
        for _, ref, target, _ in live.review_gate.walker.hops(caller):
            assert isinstance(ref, Ref)
            is_meant = target and (target.copy.place, target.name) == wanted
            if is_meant and ref.program and ref.path and ref.written.startswith("@"):
                yield caller, ref


def _twins(program: SourceCode, home: SourceFile, symbol: Symbol) -> Iterator[Symbol]:
    """A symbol as a program sees it: once for each name under which that reaches its home."""
    for copy in _reached(program):
        is_home = copy.place == home.file.copy.place
        if is_home and (twin := source_of(home.live, ProgramFile(copy, home.file.name))):
            yield Symbol(symbol.kind, twin.unit, symbol.node)


def _add(edits: Edits, file: ProgramFile, edit: Edit) -> None:
    edits.setdefault(file.copy, {}).setdefault(file.name, []).append(edit)


def _parts(
    live: LiveProgram, home: Copy, edits: Edits, keys_in: KeysIn
) -> Iterator[tuple[SourceCode, Rewrite]]:
    """Each other program that changes, with what changes in it."""
    for copy in live.editable:
        if copy.place == home.place or not is_rewritable(copy):
            continue
        program = SourceCode(live, copy)
        files = dict(program.edited("", edits.get(copy, {})).files)
        if program.test_files:
            files |= edits_to_tests(program, _as_keys_of(program, home, keys_in))
        if files:
            yield program, kept_short(program, Rewrite("", files), wrap=False)


def _as_keys_of(program: SourceCode, home: Copy, keys_in: KeysIn) -> Renames:
    """The renames in all that a program reaches, as its own runs spell those keys."""
    reached = _reached(program)
    if all(copy.place != home.place for copy in reached):
        return Renames()
    found, entry = keys_in(program.copy), program.manifest.entry.removesuffix(".rein")
    # In its tests, `<name>` is its own input before it is a field of someone else's answer.
    inputs = program.units[entry].inputs if entry in program.units else {}
    for copy in reached:
        if copy.place != program.copy.place:
            theirs = keys_in(copy).from_outside(copy.program.name)
            strings = {old: new for old, new in theirs.strings.items() if old not in inputs}
            found = found.joined(theirs._replace(strings=strings))
    return found


def _reached(program: SourceCode) -> list[Copy]:
    gate = program.workspace.review_gate
    return [*gate.walker.closure(functions_of(gate, program.copy)).copies]


def _with(rewrite: Rewrite, parts: list[tuple[SourceCode, Rewrite]]) -> Rewrite:
    theirs = {path: file for _, part in parts for path, file in part.files.items()}
    return rewrite._replace(files={**rewrite.files, **theirs})


def _naming(
    program: SourceCode, refuse: Callable[[SourceCode, Rewrite], None], rewrite: Rewrite
) -> None:
    try:
        refuse(program, rewrite)
    except ReinError as refusal:
        message = f"in `{program.copy.program.name}`, {refusal.message}"
        raise ReinError(refusal.code, message, refusal.hint) from None
