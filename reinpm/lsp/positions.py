"""Turn offsets in a text into a client's positions, and back."""

import re
from bisect import bisect_right

from lsprotocol import types
from pygls.workspace import PositionCodec

from resolver.findings import Spanned


class Positions:
    """The lines of one text. Offsets count characters after any byte order mark, as a tree's do.

    Only a line feed ends a line, as in `rein check` and in the editors. pygls's own documents
    also break at a form feed or U+2028, and so would put an edit on the wrong line.
    """

    def __init__(self, text: str, codec: PositionCodec) -> None:
        self.text = text
        self._codec = codec
        self._mark = int(text.startswith("\ufeff"))
        self._starts = [0, *(match.end() for match in re.finditer("\n", text))]

    def range(self, span: Spanned) -> types.Range:
        return types.Range(
            self._position(span.at + self._mark), self._position(span.end + self._mark)
        )

    def at_column(self, line: int, column: int) -> types.Position:
        """The position of a finding's line and column, which start at 1."""
        start = self._starts[min(line, len(self._starts)) - 1] or self._mark
        return self._position(start + column - 1)

    def offset(self, position: types.Position) -> int:
        return max(self._index(position) - self._mark, 0)

    def _position(self, index: int) -> types.Position:
        line = bisect_right(self._starts, index) - 1
        before = self._line(line)[: index - self._starts[line]]
        units = len(before) if before.isascii() else self._codec.client_num_units(before)
        return types.Position(line, units)

    def _index(self, position: types.Position) -> int:
        """A position past the end of its line, or of the text, is that end."""
        if position.line >= len(self._starts):
            return len(self.text)
        line = self._line(position.line)
        within = types.Position(0, min(position.character, self._codec.client_num_units(line)))
        column = self._codec.position_from_client_units([line], within).character
        return self._starts[position.line] + column

    def changed(self, change: types.TextDocumentContentChangeEvent) -> str:
        """The text after one of the client's changes."""
        if isinstance(change, types.TextDocumentContentChangeWholeDocument):
            return change.text
        start, end = self._index(change.range.start), self._index(change.range.end)
        return self.text[:start] + change.text + self.text[max(start, end) :]

    def _line(self, number: int) -> str:
        if number + 1 == len(self._starts):
            return self.text[self._starts[number] :]
        return self.text[self._starts[number] : self._starts[number + 1] - 1].removesuffix("\r")
