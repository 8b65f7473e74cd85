"""Keep what a run starts with: its texts as a bundle, and its programs' folders whole.

Both are named by their content, so all runs of the same files share them.
"""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

from reinpm.analysis.bundles import write_bundle
from reinpm.analysis.gate import Examination
from reinpm.analysis.program_files import shipped_files
from reinpm.runs.journal import KEPT, KeptProgram
from reinpm.runs.store import Store, names_in
from reinpm.system.durable import flush_all, make_folders, write_durably
from reinpm.system.files import remove_tree, write_file
from reinpm.system.saving import saved_bytes
from resolver.binding import Copy
from scopes.files import is_inside
from scopes.walks import reachable

MAX_OWN_BYTES = 16 << 20  # of a folder program, past which its folder is not kept


class Content(NamedTuple):
    data: bytes  # of a link, its target
    mode: int


Tree = dict[str, Content]

_LINK = stat.S_IFLNK


class Snapshot(NamedTuple):
    """All that is to be kept, in memory, so that it is of one state of the scopes."""

    bundle: bytes
    programs: list[KeptProgram]
    trees: dict[str, Tree]  # by their paths in the store

    @property
    def bundle_name(self) -> str:
        return sha256(self.bundle).hexdigest()


def snapshot_of(examination: Examination) -> Snapshot:
    programs, trees = [], {}
    shipping = {copy for copy, _ in examination.other_files()}
    for copy in examination.closure.copies:
        ships_files = copy in shipping
        kept = None
        if tree := _tree_of(copy, ships_files=ships_files):
            path = f"{KEPT}/{_name_of(tree)}"
            trees[path] = tree
            kept = f"{path}/{_package_folder(0, copy.place)}"
        elif copy.files is None:
            kept = copy.place  # a link to it may go, and it stays
        if kept:
            kept = os.path.normpath(f"{kept}/{os.path.relpath(copy.folder, copy.program.path)}")
        programs.append(described(copy)._replace(kept=kept, ships_files=ships_files))
    bundle = write_bundle(examination, keep_folders=True).encode(errors="surrogateescape")
    return Snapshot(bundle, programs, trees)


def described(copy: Copy) -> KeptProgram:
    """A program of which only the texts are kept."""
    name, version = copy.program.name, copy.program.manifest.version
    return KeptProgram(name, copy.identity, version, copy.folder, None, copy.fetched, False)


def keep(store: Store, snapshot: Snapshot) -> None:
    """Write what the locked store lacks, and put back whatever has been changed there."""
    bundle = store.bundle_path(snapshot.bundle_name)
    if saved_bytes(bundle) != snapshot.bundle:
        write_durably(bundle, snapshot.bundle, 0o600)
    written = []
    for root, tree in snapshot.trees.items():
        make_folders(f"{store.folder}/{KEPT}", 0o700)
        for file, content in tree.items():
            path = f"{store.folder}/{root}/{file}"
            if _kept_content(path) != content:
                written += _write(path, content, f"{store.folder}/{KEPT}")
    if written:
        flush_all(written)


def _tree_of(copy: Copy, *, ships_files: bool) -> Tree | None:
    """None for a bundle, a link or a path, which nothing of ours replaces."""
    if copy.files is not None:
        return None
    if copy.fetched:
        return dict(_with_packages(copy) if ships_files else _files(copy.place, 0))
    if ships_files and copy.program.scope and copy.program.spec is None:
        with suppress(OSError):
            paths = (f"{copy.place}/{file}" for file in shipped_files(copy.place))
            if sum(os.lstat(path).st_size for path in paths) <= MAX_OWN_BYTES:
                return dict(_files(copy.place, 0))
    return None


def _with_packages(copy: Copy) -> Iterator[tuple[str, Content]]:
    """A program and the packages that its scripts could import, linked as Node.js expects."""
    packages = list(reachable([copy.place], lambda place: _dependencies(place).values()))
    numbers = {place: number for number, place in enumerate(packages)}
    for place, number in numbers.items():
        yield from _files(place, number)
        for name, target in _dependencies(place).items():
            link = f"{number}/node_modules/{name}"
            onward = os.path.relpath(
                _package_folder(numbers[target], target), os.path.dirname(link)
            )
            yield link, Content(os.fsencode(onward), _LINK)


def _dependencies(place: str) -> dict[str, str]:
    """The packages that pnpm has linked beside one, by name."""
    store, inside, _ = place.rpartition("/node_modules/.pnpm/")
    if not inside:
        return {}
    modules = place.rpartition("/node_modules/")[0] + "/node_modules"
    names = []
    for name in sorted(names_in(modules)):
        scoped = [f"{name}/{each}" for each in sorted(names_in(f"{modules}/{name}"))]
        names += scoped if name.startswith("@") else [name]
    targets = {name: os.path.realpath(f"{modules}/{name}") for name in names if name[0] != "."}
    return {
        name: target
        for name, target in targets.items()
        if target != place and is_inside(target, f"{store}/node_modules/.pnpm")
    }


def _package_folder(number: int, place: str) -> str:
    return f"{number}/{os.path.basename(place)}"


def _files(place: str, number: int) -> Iterator[tuple[str, Content]]:
    for file in shipped_files(place):
        if content := _content(f"{place}/{file}"):
            if content.mode == _LINK:  # one that leaves the folder still leads where it did
                target = os.path.realpath(f"{place}/{file}")
                if is_inside(target, place):
                    target = os.path.relpath(target, os.path.dirname(f"{place}/{file}"))
                content = Content(os.fsencode(target), _LINK)
            yield f"{_package_folder(number, place)}/{file}", content


def _content(path: str) -> Content | None:
    """None for what is neither a file nor a link."""
    mode = os.lstat(path).st_mode
    if stat.S_ISLNK(mode):
        return Content(os.fsencode(os.readlink(path)), _LINK)
    if not stat.S_ISREG(mode):
        return None
    with open(path, "rb") as file:
        return Content(file.read(), 0o700 if mode & stat.S_IXUSR else 0o600)


def _kept_content(path: str) -> Content | None:
    try:
        return _content(path)
    except OSError:
        return None


def _name_of(tree: Tree) -> str:
    digest = sha256()
    for file, (data, mode) in tree.items():
        digest.update(b"%b\0%o %d\0" % (os.fsencode(file), mode, len(data)))
        digest.update(data)
    return digest.hexdigest()[:24]


def _write(path: str, content: Content, top: str) -> list[str]:
    """Returns what is to be flushed: the file, and its folders up to `top`."""
    folders = [os.path.dirname(path)]
    while folders[-1] != top:
        folders.append(os.path.dirname(folders[-1]))
    for folder in reversed(folders):
        with suppress(FileExistsError):
            os.mkdir(folder, 0o700)
    if content.mode == _LINK:
        remove_tree(path)
        os.symlink(content.data, path)
        return folders
    write_file(path, content.data, content.mode)
    return [path, *folders]
