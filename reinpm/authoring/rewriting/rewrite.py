"""What a fix, a rename or a move does to a program. The command line and the editor apply it."""

from collections.abc import Mapping, Sequence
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


def merged(title: str, rewrites: Sequence[Rewrite]) -> Rewrite:
    """Rewrites of the same texts, whose edits do not overlap, as one."""
    files: dict[str, FileEdits] = {}
    for rewrite in rewrites:
        for path, file in rewrite.files.items():
            earlier = files[path].edits if path in files else ()
            files[path] = FileEdits(file.before, (*earlier, *file.edits))
    return Rewrite(
        title,
        files,
        moves={old: new for rewrite in rewrites for old, new in rewrite.moves.items()},
        is_safe=all(rewrite.is_safe for rewrite in rewrites),
        keys={old: new for rewrite in rewrites for old, new in rewrite.keys.items()},
    )
