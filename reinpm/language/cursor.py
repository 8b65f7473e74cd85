"""A place in the tokens of a file, and what has gone wrong up to it."""

from typing import Literal

from reinpm.language import tokens
from reinpm.language.diagnostics import Unparsable
from reinpm.language.lines import Lines
from reinpm.language.tree import Broken
from resolver.findings import Diagnostic, Fault, Span

MAX_ERRORS = 25
MAX_NESTING = 100

# What the grammar can want next: one token, or one of a kind.
Mark = Literal["{", "}", "(", ")", ":", "=", "await", "case", "default", "from", "function"]
Kind = Literal[
    "item", "described", "statement", "name", "type", "struct", "tag", "text", "returned",
    "awaited", "argument",
]  # fmt: skip


class Cursor:
    def __init__(self, lines: Lines) -> None:
        self.lines = lines
        self.tokens, self.starts, self.ends = tokens.tokenize(lines.text)
        self.i = 0
        self.depth = -1  # outside a function; its own block is no nesting
        self.errors: list[Diagnostic] = []
        self.broken: list[Broken] = []

    def take(self, token: str) -> bool:
        if self.tokens[self.i] != token:
            return False
        self.i += 1
        return True

    def peek(self, ahead: int) -> str:
        """The token that many places from here; empty beyond either end."""
        index = self.i + ahead
        return self.tokens[index] if 0 <= index < len(self.tokens) else ""

    def span(self, first: int = 0, last: int = 0) -> Span:
        """From one token to another, each counted from here."""
        return Span(self.starts[self.i + first], self.ends[self.i + last])

    def starts_line(self) -> bool:
        before = self.ends[self.i - 1] if self.i else 0
        return self.i == 0 or "\n" in self.lines.text[before : self.starts[self.i]]

    def stop(self, fault: Fault) -> Unparsable:
        return Unparsable(self.span(), fault)

    def report(self, error: Unparsable) -> None:
        """Keep an error, unless it is at the place of the last one and so only its echo."""
        is_new = not self.errors or error.diagnostic.span.at > self.errors[-1].span.at
        if is_new and len(self.errors) < MAX_ERRORS:
            self.errors.append(error.diagnostic)

    def rejoin(self, index: int, end: int) -> None:
        """Make the token at `index` reach to the offset `end`, and cut what follows afresh."""
        rest = tokens.tokenize(self.lines.text[end:])
        self.tokens[index:] = [self.lines.text[self.starts[index] : end], *rest.texts]
        self.starts[index + 1 :] = [end + each for each in rest.starts]
        self.ends[index:] = [end, *(end + each for each in rest.ends)]
        self.i = index + 1
