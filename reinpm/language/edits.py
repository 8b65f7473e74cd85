"""Changes to a text, by its own offsets."""

from collections.abc import Iterable
from typing import NamedTuple

from resolver.findings import Spanned


class Edit(NamedTuple):
    """Put `text` in place of what stands from `at` to `end`."""

    at: int
    end: int
    text: str


def replace(span: Spanned, text: str) -> Edit:
    return Edit(span.at, span.end, text)


def insert(at: int, text: str) -> Edit:
    return Edit(at, at, text)


def applied(text: str, edits: Iterable[Edit]) -> str:
    """A text after edits that do not overlap."""
    parts, done = list[str](), 0
    for edit in sorted(edits, key=lambda each: (each.at, each.end)):
        parts += text[done : edit.at], edit.text
        done = edit.end
    return "".join(parts) + text[done:]


def difference(before: str, after: str) -> Edit:
    """One edit that turns a text into another, and leaves the lines alike at both ends alone."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    first = _alike(old, new)
    last = _alike(old[first:][::-1], new[first:][::-1])
    at = sum(map(len, old[:first]))
    end = sum(map(len, old[: len(old) - last]))
    return Edit(at, end, "".join(new[first : len(new) - last]))


def _alike(old: list[str], new: list[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((count for count, (a, b) in pairs if a != b), min(len(old), len(new)))
