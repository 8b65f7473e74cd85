"""Turn offsets in a file's text into lines and columns."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate


class Lines:
    """The text of a file as it is saved, less any byte order mark, and `each` line less its end."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.each = text.replace("\r\n", "\n").split("\n")

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset. Both start at 1 and count characters."""
        line = bisect_right(self.starts, offset)
        return line, offset - self.starts[line - 1] + 1

    def start_of(self, offset: int) -> int:
        """Where the line that holds an offset starts."""
        return self.text.rfind("\n", 0, offset) + 1

    def indent_at(self, offset: int) -> str:
        """The blanks that the line of an offset starts with."""
        before = self.text[self.start_of(offset) : offset]
        return before[: len(before) - len(before.lstrip(" \t"))]

    @cached_property
    def starts(self) -> list[int]:
        """The offset of each line."""
        return list(accumulate((len(line) + 1 for line in self.text.split("\n")), initial=0))

    @cached_property
    def newline(self) -> str:
        """What ends most of its lines, and so a new one."""
        return "\r\n" if 2 * self.text.count("\r\n") > self.text.count("\n") else "\n"
