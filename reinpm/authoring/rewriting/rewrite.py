"""What a fix, a rename or a move does to a program. The command line and the editor apply it."""

from collections.abc import Mapping
from typing import NamedTuple

from reinpm.language.edits import Edit, applied


class FileEdits(NamedTuple):
    """The edits of one file, and the text whose offsets they use."""

    before: str
    edits: tuple[Edit, ...]

    @property
    def after(self) -> str:
        return applied(self.before, self.edits)


class Rewrite(NamedTuple):
    """First the edits are made, then the files are moved. Every path is absolute."""

    title: str
    files: Mapping[str, FileEdits] = {}
    moves: Mapping[str, str] = {}
    is_safe: bool = True  # whether it keeps every key and every text of the program
    keys: Mapping[str, str] = {}  # the answer keys and inputs that it renames
