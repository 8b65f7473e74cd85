"""Check that each reference and import of a file leads somewhere."""

from reinpm.language.built_ins import AGENT_SETUP, BUILT_INS
from reinpm.language.diagnostics import Diagnostics
from reinpm.language.references import is_schema, is_type, leaves_root
from reinpm.language.tree import File, Import, Ref
from reinpm.language.units import Unit
from resolver.findings import rule

FUNCTION_MISSING = rule("function-missing", "fail", "A referenced function or struct is not there.")
REFERENCE_OUTSIDE = rule("reference-outside", "fail", "A reference leaves the program's root.")
IMPORT_NAME = rule("import-name", "fail", "An import's name is not the one its target declares.")
IMPORT_REPEATED = rule("import-repeated", "fail", "Two imports have one name.")
IMPORT_BUILT_IN = rule("import-built-in", "fail", "An import takes the name of a built-in.")
IMPORT_INSIDE_PROGRAM = rule(
    "import-inside-program", "fail", "An import's path goes inside another program."
)

# As with `Setup`, a file's own `agentSetup` wins.
_RESERVED = {*BUILT_INS, "request"} - {AGENT_SETUP}


def check(unit: Unit, file: File, found: Diagnostics) -> None:
    references(unit, file.references, found)
    seen: dict[tuple[str, bool], Import] = {}
    for imported in file.imports:
        name, span, ref = imported.name, imported.names, imported.ref
        rename = f"import it under another name: `{{ {imported.declared or name} as other }}`"
        if seen.setdefault((name, is_type(ref)), imported) is not imported:
            message = f"`{name}` is imported twice"
            found.add(
                IMPORT_REPEATED,
                span,
                message,
                expected="a new name",
                actual=name,
                fix=rename,
                about=ref,
            )
        elif name in _RESERVED:
            fix = f"a built-in needs no import; if this is another function, {rename}"
            message = f"`{name}` is a built-in"
            found.add(
                IMPORT_BUILT_IN,
                span,
                message,
                expected="another name",
                actual=name,
                fix=fix,
                about=ref,
            )
        else:
            _import(unit, imported, found)


def references(unit: Unit, refs: tuple[Ref, ...], found: Diagnostics) -> None:
    """Report each file that `refs` name and the look-up lacks, once."""
    missing = {ref[:2]: ref for ref in reversed(refs) if ref[:2] not in unit.targets}
    for ref in missing.values():
        if leaves_root(ref):
            fix = "move that file into the program, or call it as a program: `@name`"
            message = f"`{ref.written}` leaves the program"
            found.add(
                REFERENCE_OUTSIDE,
                ref,
                message,
                expected="a path inside it",
                actual=ref.written,
                fix=fix,
            )
            continue
        extension = "json" if is_schema(ref) else "rein"
        file = f"{ref.path}.{extension}" if ref.path else "entry file"
        if ref.program:
            message = f"`{ref.written}` is not there: `{ref.program}` has no {file}"
            fix = f"correct the path, or install a version of `{ref.program}` that has it"
        else:
            message = f"`{ref.written}` is not there: this program has no {file}"
            fix = f"correct the path, or create {file} (no folder on its way may hold a main.rein)"
        found.add(
            FUNCTION_MISSING, ref, message, expected=file, actual="no file", fix=fix, about=ref
        )


def _import(unit: Unit, imported: Import, found: Diagnostics) -> None:
    ref = imported.ref
    if ref.program and ref.path:
        message = f"the import {ref.written} goes inside another program"
        fix = f'import "{ref.program}", or write `@{ref.program}/{ref.path}` where it is used'
        found.add(
            IMPORT_INSIDE_PROGRAM,
            ref,
            message,
            expected=f'"{ref.program}"',
            actual=ref.written,
            fix=fix,
            about=ref,
        )
        return
    declared = unit.declared_name(ref)
    if declared and imported.declared not in (None, declared):
        found.add(
            IMPORT_NAME,
            imported.names,
            f"{ref.written} declares `{declared}`, not `{imported.declared}`",
            expected=declared,
            actual=str(imported.declared),
            fix=f"write `import {{ {declared} as {imported.name} }} from {ref.written};`",
        )
