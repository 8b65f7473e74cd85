"""The client's open documents, and the translation of paths and places into its terms."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from reinpm.assist.open_files import OpenFiles, canonical
from reinpm.assist.source_files import Place, SourceFile
from reinpm.lsp.positions import Positions
from scopes.files import Unreadable, is_inside, read_text


class Document(NamedTuple):
    uri: str
    version: int
    positions: Positions


def path_of(uri: str) -> str | None:
    """None for what is no file of this machine, such as a buffer that was never named."""
    path = to_fs_path(uri)
    return (
        canonical(os.path.normpath(path))
        if path and os.path.isabs(path) and "\0" not in path
        else None
    )


class Documents:
    def __init__(self, codec: PositionCodec) -> None:
        self.files = OpenFiles()
        self.open: dict[str, Document] = {}
        self._codec = codec
        self._spellings: dict[str, str] = {}  # how the client names each folder behind a link
        self._last = Positions("", codec)

    def put(self, uri: str, version: int, text: str) -> None:
        if path := path_of(uri):
            if path not in self.open:
                self._learn_spelling(os.path.dirname(os.path.normpath(str(to_fs_path(uri)))))
            self.open[path] = Document(uri, version, Positions(text, self._codec))
            self.files.put(path, text)

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        if document := self.open.get(path_of(params.text_document.uri) or ""):
            text = document.positions.text
            for change in params.content_changes:
                text = Positions(text, self._codec).changed(change)
            self.put(document.uri, params.text_document.version, text)

    def close(self, uri: str) -> None:
        if (path := path_of(uri)) and self.open.pop(path, None):
            self.files.close(path)

    def source(self, uri: str) -> SourceFile | None:
        path = path_of(uri)
        return self.files.source(path) if path else None

    def text(self, path: str) -> str:
        """What the client has open, or else would find on disk."""
        if path in self.open:
            return self.open[path].positions.text.removeprefix("\ufeff")
        with suppress(Unreadable):
            return read_text(path) or ""
        return ""

    def positions(self, path: str, text: str) -> Positions:
        """Those of a file whose offsets are in `text`."""
        if path in self.open and self.text(path) == text:
            return self.open[path].positions
        if self._last.text != text:
            self._last = Positions(text, self._codec)
        return self._last

    def range(self, place: Place) -> types.Range:
        return self.positions(place.path, place.text).range(place.span)

    def location(self, place: Place) -> types.Location:
        return types.Location(self.uri(place.path), self.range(place))

    def uri(self, path: str) -> str:
        if path in self.open:
            return self.open[path].uri
        real = max((each for each in self._spellings if is_inside(path, each)), key=len, default="")
        spelled = self._spellings.get(real, "") + path.removeprefix(real)
        return Path(spelled).as_uri()  # pygls's own fails on a name that is not UTF-8

    def _learn_spelling(self, folder: str) -> None:
        """Under its real path, a file in a linked folder would open a second time."""
        while (real := os.path.realpath(folder)) != folder and folder != os.path.dirname(folder):
            self._spellings.setdefault(real, folder)
            folder = os.path.dirname(folder)
