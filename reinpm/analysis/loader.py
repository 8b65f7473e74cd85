"""Make a unit of each parsed file, and tell the resolver what it references."""

from collections.abc import Sequence

from reinpm.analysis.parses import Parses
from reinpm.language.references import leaves_root
from reinpm.language.tree import Ref
from reinpm.language.units import Origin, Unit
from resolver.closure import ProgramFile
from resolver.findings import Fault, Finding, Span, Spanned


class Loader:
    """The resolver's provider. Unused imports count as references only if `thorough`."""

    def __init__(self, parses: Parses, *, thorough: bool) -> None:
        self.parses = parses
        self._thorough = thorough
        self._units: dict[ProgramFile, Unit | None] = {}

    def unit(self, function: ProgramFile) -> Unit | None:
        if function not in self._units:
            copy, parsed = function.copy, self.parses.parsed(function)
            origin = Origin(copy.program.name, copy.folder, copy.place)
            unit = Unit(function.name, parsed.file, origin, parsed.schema) if parsed else None
            self._units[function] = unit
        return self._units[function]

    def forget(self, function: ProgramFile) -> None:
        self._units.pop(function, None)

    def references(self, function: ProgramFile) -> Sequence[Ref]:
        unit = self.unit(function)
        if unit is None or unit.file is None:
            return ()
        references = unit.file.references
        if self._thorough:
            references += tuple(unused.ref for unused in unit.file.unused_imports)
        return [ref for ref in references if not leaves_root(ref)]

    def place(self, function: ProgramFile, span: Spanned, fault: Fault) -> Finding:
        """The finding for a fault at a span of a file."""
        program, parsed = function.copy.program, self.parses.parsed(function)
        if parsed is None:
            return Finding(fault, program.name, program.path, function.file)
        line, column = parsed.lines.position(span.at)
        return Finding(
            fault,
            program.name,
            program.path,
            function.file,
            line=line,
            column=column,
            excerpt=parsed.lines.each[line - 1],
            span=Span(span.at, span.end),
            end=parsed.lines.position(span.end),
        )
