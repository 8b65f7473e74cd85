"""Break a long line of prose between its words. A word, such as a URL, is never cut."""

import re

# A value and a short piece of code each count as one word. No line may start with a doc tag.
_WORD = r"(?:\$\{[^}]*\}|\\`[^`]{1,50}\\`| +@|[^ ])+"


def longest_word(line: str) -> int:
    return max(map(len, re.findall(_WORD, line)), default=0)


def wrapped(line: str, room: int, first_room: int | None = None) -> list[str]:
    """Lines of at most `room` characters, where the words allow. Each keeps the line's indent."""
    indent = line[: len(line) - len(line.lstrip(" "))] if first_room is None else ""
    lines, start, end = list[str](), 0, 0
    for word in re.finditer(_WORD, line):
        limit = room - len(indent) if lines else (room if first_room is None else first_room)
        if end and word.end() - start > limit:
            lines.append(line[start:end])
            start = word.start()
        end = word.end()
    first, *rest = *lines, line[start:]
    return [first, *(indent + each for each in rest)]
