"""Read the tokens before an offset. They tell what is being typed where no tree can."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from reinpm.language.tokens import is_closed
from reinpm.language.tree import File
from resolver.findings import Span

_WORD = re.compile(r"@[\w./-]*|\w+", re.ASCII)
_ENDS_A_CALL = frozenset({";", "{", "}", "return", "const", "case", "export"})


class OpenCall(NamedTuple):
    """A `(` that is not closed before the caret."""

    callee: str  # the token before it, which may be a keyword
    given: list[str]  # the names of the arguments in it, on both sides of the caret
    current: str | None  # the name of the argument whose value is being typed


class Caret:
    """An offset, the `span` of the word, tag or text that it is in, and the tokens before that."""

    def __init__(self, tree: File, offset: int) -> None:
        self.offset, self._tokens = offset, tree.tokens
        text, (texts, starts, ends) = tree.lines.text, tree.tokens
        last = bisect_left(starts, offset) - 1
        token = texts[last] if last >= 0 else ""
        gap = text[ends[last] if last >= 0 else 0 : offset]
        is_within = last >= 0 and (offset < ends[last] or _is_open(token, gap))
        self.in_comment = "//" in gap.rpartition("\n")[2] or (is_within and token[:2] == "/*")
        if is_within and token[0] in "`\"'":
            self.span = Span(starts[last], max(ends[last], offset))
        else:
            line = tree.lines.start_of(offset)
            words = (Span(*each.span()) for each in _WORD.finditer(text, line))
            word = next((each for each in words if each.end >= offset), None)
            self.span = word if word and word.at <= offset else Span(offset, offset)
        self.typed = text[self.span.at : offset]
        self._next = bisect_left(starts, self.span.at)

    def before(self, count: int = 1) -> str:
        """The token that many places before the span; empty before the file's start."""
        return self._tokens.texts[self._next - count] if count <= self._next else ""

    def after(self) -> str:
        """The token that follows the span."""
        return self._tokens.texts[bisect_left(self._tokens.starts, self.span.end)]

    def backward(self) -> Iterator[str]:
        return reversed(self._tokens.texts[: self._next])

    def depth(self) -> int:
        """How many braces are open."""
        behind = self._tokens.texts[: self._next]
        return behind.count("{") - behind.count("}")

    def open_call(self) -> OpenCall | None:
        opening = self._unmatched("(")
        if opening is None:
            return None
        texts = self._tokens.texts
        given, current, depth = [], None, 0
        for index in range(opening + 1, len(texts) - 1):
            token = texts[index]
            depth += (token == "(") - (token == ")")
            if depth < 0 or token in _ENDS_A_CALL:
                break
            is_name = depth == 0 and texts[index + 1] == "="
            if is_name and index != self._next:
                given.append(token)
            if index < self._next and (is_name or (depth == 0 and token == ",")):
                current = token if is_name else None
        return OpenCall(texts[opening - 1] if opening else "", given, current)

    def switch(self) -> tuple[list[str], list[str]]:
        """The tokens of what the `switch` around the caret reads, and those of its other labels."""
        texts, opening = self._tokens.texts, self._unmatched("{")
        if opening is None or texts[opening - 1] != ")":
            return [], []
        labels, depth = [], 0
        for index in range(opening + 1, len(texts) - 1):
            depth += (texts[index] == "{") - (texts[index] == "}")
            if depth < 0:
                break
            if depth == 0 and texts[index] == "case" and index + 1 != self._next:
                labels.append(texts[index + 1])
        return texts[max(opening - 4, 0) : opening - 1], labels

    def _unmatched(self, bracket: str) -> int | None:
        closing, depth = {"(": ")", "{": "}"}[bracket], 0
        for index in range(self._next - 1, -1, -1):
            token = self._tokens.texts[index]
            depth += (token == closing) - (token == bracket)
            if depth < 0:
                return index
            if bracket == "(" and token in _ENDS_A_CALL:
                break
        return None


def _is_open(token: str, gap: str) -> bool:
    """Whether a token that ends before the caret still takes what is typed there."""
    if token.startswith("/*"):
        return not token.endswith("*/")
    return token.startswith(("`", '"', "'")) and not is_closed(token) and "\n" not in gap
