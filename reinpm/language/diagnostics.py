"""What the language reports: faults, each at a span of the file that it was found in."""

from types import TracebackType
from typing import Self

from reinpm.language.tree import Ref
from resolver.findings import Diagnostic, Fault, Rule, Spanned, rule

MAX_DIAGNOSTICS = 1000

# Declared here, since the code that reports it loads a slow library.
SCHEMA_INVALID = rule(
    "schema-invalid",
    "fail",
    "An imported `.schema.json` is not a titled schema of a string that compiles by itself.",
)


class _Full(Exception):
    pass


class Diagnostics(list[Diagnostic]):
    """The diagnostics of one file. A `with` block on it ends early once it is full."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: object, trace: TracebackType | None) -> bool:
        return kind is _Full

    def add(
        self,
        rule: Rule,
        span: Spanned,
        message: str,
        *,
        expected: str,
        actual: str,
        fix: str,
        about: Ref | None = None,
        replacement: str | None = None,
    ) -> None:
        """`about` is the call or import at fault, so that a missing program can supersede it."""
        subject = about.program if about else None
        fault = Fault(rule, message, expected, actual, fix, subject, replacement=replacement)
        self.append(Diagnostic(span, fault))
        if len(self) >= MAX_DIAGNOSTICS:
            raise _Full


class Unparsable(Exception):
    """The part of a file that is being read does not follow the grammar."""

    def __init__(self, span: Spanned, fault: Fault) -> None:
        super().__init__(fault.message)
        self.diagnostic = Diagnostic(span, fault)


# A file that cannot be read hides its calls, so nothing is known of who reaches whom.
ECHOES_OF_UNREAD = ("function-unreachable", "function-misplaced")
