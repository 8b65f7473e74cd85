"""Get at a program's own functions for `describe` and `graph`, which run nothing."""

from reinpm.analysis.gate import Gate
from reinpm.analysis.refusal import Refusal
from reinpm.language.units import Unit
from reinpm.runs.launch import function_name
from resolver.binding import PROGRAM_MISSING, Copy
from scopes.catalog import Catalog, Program


def inspect(catalog: Catalog, program: Program | Copy, function: str | None = None) -> Unit:
    """A function that has passed the gate, though programs that it calls may be missing."""
    examination = Gate(catalog).examine(program, function_name(function) if function else None)
    failures, entry = examination.failures, examination.entry
    broken = any(failure.fault.rule is not PROGRAM_MISSING for failure in failures)
    if broken or entry is None or entry.parameters is None:
        raise Refusal(examination.program.name, failures)
    return entry
