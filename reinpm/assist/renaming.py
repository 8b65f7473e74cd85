"""Rename what is at an offset, and mend the references to files that an editor moves."""

from collections.abc import Mapping
from posixpath import basename, dirname, join

from reinpm.analysis.live import LiveProgram
from reinpm.assist.navigation import name_at
from reinpm.assist.other_programs import VALUE_KINDS, with_moves, with_rename
from reinpm.assist.source_files import SourceFile
from reinpm.authoring.rewriting.imports import taken_names
from reinpm.authoring.rewriting.long_lines import kept_short
from reinpm.authoring.rewriting.moving import MOVE_REFUSED, move, planned_move
from reinpm.authoring.rewriting.renaming import rename_value
from reinpm.authoring.rewriting.rewrite import Rewrite
from reinpm.authoring.rewriting.source import NOT_REWRITABLE, SourceCode, is_rewritable
from reinpm.authoring.rewriting.trial import Draft, refuse_failures
from reinpm.base import codes
from reinpm.base.errors import ReinError
from reinpm.language.edits import Edit, replace
from reinpm.language.names import Occurrence, Symbol
from reinpm.language.tokens import is_name
from reinpm.language.tree import STRUCT_SUFFIX, Import
from resolver.closure import entry_of
from resolver.findings import Span
from scopes.files import is_inside


def renamed_span(source: SourceFile, offset: int) -> Span | None:
    """What a rename at an offset would replace. Raises if it is not the user's to rename."""
    occurrence = name_at(source, offset)
    if occurrence is None:
        return None
    home = _home(source, occurrence)
    if occurrence.role != "path":
        return occurrence.span
    leaf = basename(home.file.name).removesuffix(STRUCT_SUFFIX)
    slash = source.text.rfind(f"/{leaf}", *occurrence.span)
    # A path such as `@.././` names a file without spelling it.
    return Span(slash + 1, slash + 1 + len(leaf)) if slash >= 0 else None


def rename(source: SourceFile, offset: int, new: str) -> Rewrite | None:
    """A path, or a function with its file's name, takes the file along. Raises with a reason."""
    occurrence = name_at(source, offset)
    if occurrence is None:
        return None
    home, symbol = _home(source, occurrence), occurrence.symbol
    program, name = SourceCode(source.live, home.file.copy), home.file.name
    is_files_name = symbol.kind == "function" and symbol.name == basename(name)
    if home.unit is not symbol.unit:
        rewrite = _aliased(program, source, symbol, new)
    elif occurrence.role == "path" or (is_files_name and home.file != entry_of(home.file.copy)):
        if new == basename(name).removesuffix(STRUCT_SUFFIX):
            return None
        rewrite = move(program, name, join(dirname(name), new))
        return with_moves(rewrite, source.live, home.file.copy, is_sure=False)
    elif symbol.kind in VALUE_KINDS:
        return with_rename(rename_value(program, symbol, new), home, symbol, new)
    else:
        rewrite = _respelled(program, symbol, new)
    rewrite = kept_short(program, rewrite, wrap=False)
    refuse_failures(program, rewrite)
    return with_rename(rewrite, home, symbol, new) if home.unit is symbol.unit else rewrite


def following(live: LiveProgram, moved: Mapping[str, str]) -> Rewrite:
    """What else must change when an editor moves these files and folders of a program."""
    draft = Draft(SourceCode(live, live.copy))
    for old, new in moved.items():
        program = draft.source
        before, after = program.name(old), program.name(new)
        if not any(f"{name}/".startswith(f"{before}/") for name in program.units):
            continue  # it holds no function, or has gone along with an earlier one
        if not is_inside(new, live.copy.place) or old.endswith(".rein") != new.endswith(".rein"):
            raise ReinError(MOVE_REFUSED, f"{basename(old)} leaves its program")
        draft = draft.after(planned_move(program, before, after))
    whole = with_moves(draft.rewrite("Update the references"), live, live.copy, is_sure=True)
    left = {
        old: new for old, new in whole.moves.items() if not any(is_inside(old, m) for m in moved)
    }
    return whole._replace(moves=left)


def _home(source: SourceFile, occurrence: Occurrence) -> SourceFile:
    """The file whose program a rename changes first."""
    symbol = occurrence.symbol
    home = source.beside(symbol.unit)
    if home is None:
        raise ReinError(NOT_REWRITABLE, f"`{symbol.name}` is built in")
    ref = source.reference_at(occurrence.span.at) if occurrence.role == "path" else None
    if ref and ref.program and not ref.path:
        message = f"`{ref.program}` is a program's local name, which a manifest gives"
        raise ReinError(NOT_REWRITABLE, message, "bind another with `rein add <source> --as NAME`")
    # Someone else's function can still go by another name here.
    if not is_rewritable(home.file.copy) and not ref and _import_of(source, symbol):
        home = source
    SourceCode(source.live, home.file.copy)  # which refuses a fetched program
    return home


def _import_of(source: SourceFile, symbol: Symbol) -> Import | None:
    imports = (each for each in source.tree.imports if not each.is_aliased)
    named = (each for each in imports if source.unit.follow(each.ref) is symbol.unit)
    return next(named, None) if symbol.kind == "function" else None


def _aliased(program: SourceCode, source: SourceFile, symbol: Symbol, new: str) -> Rewrite:
    imported = _import_of(source, symbol)
    assert imported
    edits = _respellings(program, symbol, new).get(source.file.name, [])
    alias = replace(imported.names, f"{symbol.name} as {new}")
    uses = [edit for edit in edits if edit.at != alias.at]
    return program.edited(f"Import it as `{new}`", {source.file.name: [alias, *uses]})


def _respelled(program: SourceCode, symbol: Symbol, new: str) -> Rewrite:
    """A struct, an import's own name, or a declared name. No key holds any of those."""
    return program.edited(f"Rename `{symbol.name}` to `{new}`", _respellings(program, symbol, new))


def _respellings(program: SourceCode, symbol: Symbol, new: str) -> dict[str, list[Edit]]:
    if not is_name(new):
        hint = "use letters, digits and `_`, and no keyword"
        raise ReinError(codes.USAGE, f"`{new}` cannot be a name", hint)
    program.refuse_unparsed(symbol.name)
    edits: dict[str, list[Edit]] = {}
    for each in program.names.occurrences(symbol) if new != symbol.name else ():
        if each.symbol == symbol and each.role != "path":
            is_alone = symbol.kind == "function" and each.role == "definition"
            if not is_alone and each.unit.name not in edits and new in taken_names(each.unit):
                raise ReinError(NOT_REWRITABLE, f"{each.unit.name}.rein already has a `{new}`")
            edits.setdefault(each.unit.name, []).append(replace(each.span, new))
    return edits
