"""What the language reports: a fault, at an offset in the file that it was found in."""

from resolver.findings import Fault, Rule

Diagnostic = tuple[int, Fault]


class Diagnostics(list[Diagnostic]):
    """The diagnostics of one file."""

    def add(self, rule: Rule, at: int, message: str, expected: str, actual: str, fix: str) -> None:
        self.append((at, Fault(rule, message, expected, actual, fix)))


class Unparsable(Exception):
    """The first fault that keeps a file from being read."""

    def __init__(self, at: int, fault: Fault) -> None:
        super().__init__(fault.message)
        self.diagnostic: Diagnostic = (at, fault)


# A file that cannot be read hides its calls, so nothing is known of who reaches whom.
ECHOES_OF_UNREAD = ("function-unreachable", "function-misplaced")
