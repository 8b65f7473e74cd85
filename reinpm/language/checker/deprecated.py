"""The spellings that other implementations of Rein refuse from 0.2.0 on."""

from reinpm.language.diagnostics import Diagnostics
from reinpm.language.tree import File
from resolver.findings import rule

DEPRECATED_REFERENCE = rule(
    "deprecated-reference",
    "fail",
    "Under `--deny-deprecated` only: a file has an `@` reference or a default import.",
)

_MIGRATE = "run `rein migrate imports`"


def check(file: File, found: Diagnostics) -> None:
    for imported in file.imports:
        if imported.declared is None:
            found.add(
                DEPRECATED_REFERENCE,
                imported.names,
                f"`{imported.name}` is a default import",
                expected="a named import",
                actual="a default import",
                fix=_MIGRATE,
            )
    for ref in file.references:
        if ref.written.startswith("@"):
            inside = f'no import goes inside a program: import "{ref.program}", and call its entry'
            found.add(
                DEPRECATED_REFERENCE,
                ref,
                f"`{ref.written}` is an `@` reference",
                expected="a named import",
                actual=ref.written,
                fix=inside if ref.program and ref.path else _MIGRATE,
            )
