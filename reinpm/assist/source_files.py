"""One file of a live program, and places in such files."""

from contextlib import suppress
from posixpath import dirname
from typing import NamedTuple

from reinpm.analysis.live import LiveProgram
from reinpm.language.diagnostics import Unparsable
from reinpm.language.references import at_reference, leaves_root
from reinpm.language.tree import Call, File, Ref, path_to
from reinpm.language.units import Unit
from resolver.closure import Hop, ProgramFile
from resolver.findings import START, Span, Spanned


class Place(NamedTuple):
    """A span of a file, with the text whose offsets it uses."""

    path: str
    text: str
    span: Span


class SourceFile(NamedTuple):
    """A parsed file, joined to the files that it references."""

    live: LiveProgram
    file: ProgramFile
    unit: Unit
    tree: File

    @property
    def path(self) -> str:
        return f"{self.file.copy.place}/{self.file.file}"

    @property
    def text(self) -> str:
        return self.tree.lines.text

    @property
    def folder(self) -> str:
        """Its folder within the program, with a slash at its end unless that is the root."""
        return f"{dirname(self.file.name)}/".lstrip("/")

    @property
    def is_code(self) -> bool:
        """The tree of a skill or a schema is made up, and has no offsets in its file."""
        return self.file.file.endswith(".rein")

    def place(self, span: Spanned) -> Place:
        return Place(self.path, self.text, Span(span.at, span.end) if self.is_code else START)

    def beside(self, unit: Unit) -> "SourceFile | None":
        """The file of a unit that this one leads to; None for a built-in."""
        file = self.live.file_of(unit)
        return source_of(self.live, file) if file else None

    def reference_at(self, offset: int) -> Ref | None:
        path = path_to(self.tree, offset)
        return path[-1] if path and isinstance(path[-1], Ref) else None

    def hop(self, ref: Ref) -> Hop:
        return self.live.review_gate.walker.hop(self.file, ref)

    def target(self, ref: Ref) -> ProgramFile | None:
        """Where a reference leads, even one in a broken statement, which the gate leaves alone."""
        target = None if leaves_root(ref) else self.hop(ref).target
        return target if target and self.live.parses.parsed(target) else None

    def follow(self, ref: Ref) -> "SourceFile | None":
        target = self.target(ref)
        return source_of(self.live, target) if target else None

    def named(self, token: str, *, struct: bool = False) -> Unit | None:
        """What a reference, an imported name or a built-in's name means here."""
        ref = next((each.ref for each in self.tree.imports if each.name == token), None)
        if token.startswith("@"):
            with suppress(Unparsable):
                ref = at_reference(token, START, self.folder, struct=struct)
        if ref is None:
            return self.unit.callee(Call(token, None, {}, (), *START))
        target = self.follow(ref)
        return target.unit if target else None


def source_of(live: LiveProgram, file: ProgramFile) -> SourceFile | None:
    unit = live.linked_unit(file)
    return SourceFile(live, file, unit, unit.file) if unit and unit.file else None


def source_in(live: LiveProgram, path: str) -> SourceFile | None:
    name = path.removeprefix(f"{live.copy.place}/").removesuffix(".rein")
    return source_of(live, ProgramFile(live.copy, name))
