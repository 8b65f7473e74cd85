"""What the language reports: a fault, at an offset in the file that it was found in."""

from types import TracebackType
from typing import Self

from reinpm.language.tree import Ref
from resolver.findings import Fault, Rule

MAX_DIAGNOSTICS = 1000

Diagnostic = tuple[int, Fault]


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
        at: int,
        message: str,
        expected: str,
        actual: str,
        fix: str,
        about: Ref | None = None,
    ) -> None:
        """`about` is the call or import at fault, so that a missing program can supersede it."""
        subject = about.program if about else None
        self.append((at, Fault(rule, message, expected, actual, fix, subject)))
        if len(self) >= MAX_DIAGNOSTICS:
            raise _Full


class Unparsable(Exception):
    """The first fault that keeps a file from being read."""

    def __init__(self, at: int, fault: Fault) -> None:
        super().__init__(fault.message)
        self.diagnostic: Diagnostic = (at, fault)


# A file that cannot be read hides its calls, so nothing is known of who reaches whom.
ECHOES_OF_UNREAD = ("function-unreachable", "function-misplaced")
