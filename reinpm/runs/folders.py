"""A program's folder as a value: named by its content, and written where it differs."""

import os
import stat
from hashlib import sha256
from typing import NamedTuple

from reinpm.system.files import remove_tree, write_file
from resolver.binding import Copy

LINK = stat.S_IFLNK
_PLAIN, _EXECUTABLE = 0o600, 0o700


class Content(NamedTuple):
    data: bytes  # of a link, its target
    mode: int


Tree = dict[str, Content]


def content_of(path: str) -> Content | None:
    """None for what is neither a file nor a link."""
    mode = os.lstat(path).st_mode
    if stat.S_ISLNK(mode):
        return Content(os.fsencode(os.readlink(path)), LINK)
    if not stat.S_ISREG(mode):
        return None
    with open(path, "rb") as file:
        return Content(file.read(), _EXECUTABLE if mode & stat.S_IXUSR else _PLAIN)


def carried_tree(copy: Copy) -> Tree:
    """The folder of a program in a bundle: its texts, and the files that it carries."""
    texts = (copy.files or {}).items()
    tree = {file: Content(text.encode(errors="replace"), _PLAIN) for file, text in texts}
    for file, (data, is_executable) in copy.carried.items():
        tree[file] = Content(data, _EXECUTABLE if is_executable else _PLAIN)
    return tree


def name_of(tree: Tree) -> str:
    digest = sha256()
    for file, (data, mode) in tree.items():
        digest.update(b"%b\0%o %d\0" % (os.fsencode(file), mode, len(data)))
        digest.update(data)
    return digest.hexdigest()[:24]


def changed_files(root: str, tree: Tree) -> Tree:
    """Those of a tree that the folder `root` lacks, or holds otherwise."""

    def is_there(file: str) -> bool:
        try:
            return content_of(f"{root}/{file}") == tree[file]
        except OSError:
            return False

    return {file: content for file, content in tree.items() if not is_there(file)}


def write_files(root: str, tree: Tree) -> list[str]:
    """Write into `root`, in a folder that is locked. Returns the files and folders to flush."""
    top = os.path.dirname(root)
    made, written = {top}, []
    for file, content in tree.items():
        path, missing = f"{root}/{file}", list[str]()
        while (folder := os.path.dirname(missing[-1] if missing else path)) not in made:
            missing.append(folder)
        for folder in reversed(missing):
            _make_real_folder(folder)
        made.update(missing)
        if content.mode == LINK or os.path.isdir(path):
            remove_tree(path)
        if content.mode == LINK:
            os.symlink(content.data, path)
        else:
            write_file(path, content.data, content.mode)
            written.append(path)
    return [*written, *made] if tree else []


def _make_real_folder(path: str) -> None:
    """A script may have left a link in its place, and no file is written through that."""
    if os.path.islink(path) or not os.path.isdir(path):
        remove_tree(path)
        os.mkdir(path, 0o700)
