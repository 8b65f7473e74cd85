"""The catalogue of rules, what they find, and the verdict that follows."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, Protocol

Level = Literal["fail", "review"]
Verdict = Literal["PASS", "REVIEW", "FAIL"]


class Rule(NamedTuple):
    """One check. Its findings hide those of the rules that it `supersedes`, as their cause."""

    id: str
    level: Level
    description: str
    supersedes: tuple[str, ...]


CATALOGUE: dict[str, Rule] = {}


def rule(id: str, level: Level, description: str, supersedes: tuple[str, ...] = ()) -> Rule:
    """Enter a rule in the catalogue. Each is declared beside the code that checks it."""
    CATALOGUE[id] = Rule(id, level, description, supersedes)
    return CATALOGUE[id]


class Fault(NamedTuple):
    """What a rule saw, before it is placed in a program."""

    rule: Rule
    message: str
    expected: str
    actual: str
    fix: str
    subject: str | None = None  # the program name that it is about; None for the whole program
    level: Level | None = None  # where it is not the rule's own
    other: str | None = None  # for a missing program, the visible namesake that does not fit
    replacement: str | None = None  # what to write in its place, where that keeps the meaning


class Span(NamedTuple):
    """A stretch of a file's text: `text[at:end]`."""

    at: int
    end: int


class Spanned(Protocol):
    """A `Span`, or a node of a tree."""

    @property
    def at(self) -> int: ...
    @property
    def end(self) -> int: ...


START = Span(0, 0)  # the place of a fault that is about a whole file


class Diagnostic(NamedTuple):
    """A fault, at a span of the file that it was found in."""

    span: Spanned
    fault: Fault


class Finding(NamedTuple):
    """A fault and its place. `file` is relative to `root`, the folder of `program`."""

    fault: Fault
    program: str
    root: str
    file: str
    line: int = 1
    column: int = 1
    chain: tuple[str, ...] = ()  # the programs from the started one down to `program`
    excerpt: str = ""  # the text of its line
    span: Span | None = None  # in a `.rein` file
    end: tuple[int, int] | None = None  # the line and column just past that span
    edits: tuple[dict[str, Any], ...] = ()  # those that mend it, as its JSON gives them

    @property
    def level(self) -> Level:
        return self.fault.level or self.fault.rule.level

    @property
    def path(self) -> str:
        return f"{self.root}/{self.file}"

    def to_json(self) -> dict[str, Any]:
        fault = self.fault
        end_line, end_column = self.end or (self.line, self.column)
        found = {
            "rule": fault.rule.id,
            "level": self.level,
            "program": self.program,
            "file": self.file,
            "line": self.line,
            "column": self.column,
            "end_line": end_line,
            "end_column": end_column,
            "message": fault.message,
            "expected": fault.expected,
            "actual": fault.actual,
            "fix": fault.fix,
            "path": self.path,
        }
        return {**found, "edits": list(self.edits)} if self.edits else found


def root_causes(findings: Sequence[Finding]) -> list[Finding]:
    """The findings less their echoes. Only a failure hides any, so the verdict stays the same."""
    hidden = {
        (finding.root, echo, finding.fault.subject)
        for finding in findings
        if finding.level == "fail"
        for echo in finding.fault.rule.supersedes
    }
    return [
        finding
        for finding in findings
        if (finding.root, finding.fault.rule.id, None) not in hidden
        and (finding.root, finding.fault.rule.id, finding.fault.subject) not in hidden
    ]


def verdict_of(findings: Iterable[Finding]) -> Verdict:
    """FAIL for one `fail`, else REVIEW for one `review`, else PASS."""
    levels = {finding.level for finding in findings}
    return "FAIL" if "fail" in levels else "REVIEW" if levels else "PASS"
