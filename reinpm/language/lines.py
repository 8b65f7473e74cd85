"""Turn offsets in a file's text into lines and columns."""

from functools import cached_property
from itertools import accumulate


class Lines:
    """The text of a file, with CRLF line ends made plain."""

    def __init__(self, text: str) -> None:
        self.text = text.replace("\r\n", "\n")
        self.each = self.text.split("\n")

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset. Both start at 1 and count characters."""
        from bisect import bisect_right

        line = bisect_right(self.starts, offset)
        return line, offset - self.starts[line - 1] + 1

    @cached_property
    def starts(self) -> list[int]:
        """The offset of each line."""
        return list(accumulate((len(line) + 1 for line in self.each), initial=0))
