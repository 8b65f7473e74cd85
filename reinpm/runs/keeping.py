"""Keep what a run starts with: its texts as a bundle, and its programs' folders whole.

Both are named by their content, so all runs of the same files share them.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

from reinpm.analysis.bundles import write_bundle
from reinpm.analysis.gate import Examination
from reinpm.analysis.program_files import shipped_files
from reinpm.runs.folders import (
    LINK,
    Content,
    Tree,
    carried_tree,
    changed_files,
    content_of,
    name_of,
    write_files,
)
from reinpm.runs.journal import KEPT, KeptProgram
from reinpm.runs.store import Store, names_in
from reinpm.system.durable import flush_all, make_folders, write_durably
from reinpm.system.saving import saved_bytes
from resolver.binding import Copy
from scopes.files import is_inside
from scopes.walks import reachable

MAX_OWN_BYTES = 16 << 20  # of a folder program, past which its folder is not kept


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
        ships_files = copy in shipping or bool(copy.carried)
        kept = None
        if tree := _tree_of(copy, ships_files=ships_files):
            path = f"{KEPT}/{name_of(tree)}"
            trees[path] = tree
            kept = f"{path}/{_package_folder(0, copy.place)}"
        elif copy.files is None:
            kept = copy.place  # a link to it may go, and it stays
        if kept:
            root = copy.place if copy.carried else copy.program.path
            kept = os.path.normpath(f"{kept}/{os.path.relpath(copy.folder, root)}")
        programs.append(described(copy)._replace(kept=kept, ships_files=ships_files))
    bundle = write_bundle(examination, keep_folders=True).encode(errors="surrogateescape")
    return Snapshot(bundle, programs, trees)


def described(copy: Copy) -> KeptProgram:
    """A program of which only the texts are kept."""
    name, version = copy.program.name, copy.program.manifest.version
    source = copy.origin.identity if copy.origin else copy.place
    return KeptProgram(name, source, version, copy.folder, None, copy.fetched, False)


def keep(store: Store, snapshot: Snapshot) -> None:
    """Write what the locked store lacks, and put back whatever has been changed there."""
    bundle = store.bundle_path(snapshot.bundle_name)
    if saved_bytes(bundle) != snapshot.bundle:
        write_durably(bundle, snapshot.bundle, 0o600)
    written = []
    for root, tree in snapshot.trees.items():
        make_folders(f"{store.folder}/{KEPT}", 0o700)
        folder = f"{store.folder}/{root}"
        written += write_files(folder, changed_files(folder, tree))
    if written:
        flush_all(written)


def _tree_of(copy: Copy, *, ships_files: bool) -> Tree | None:
    """None for a link, a path or a bundle's bare texts, which nothing of ours replaces."""
    if copy.carried:
        folder = _package_folder(0, copy.place)
        return {f"{folder}/{file}": content for file, content in carried_tree(copy).items()}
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
            yield link, Content(os.fsencode(onward), LINK)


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
        if content := content_of(f"{place}/{file}"):
            if content.mode == LINK:  # one that leaves the folder still leads where it did
                target = os.path.realpath(f"{place}/{file}")
                if is_inside(target, place):
                    target = os.path.relpath(target, os.path.dirname(f"{place}/{file}"))
                content = Content(os.fsencode(target), LINK)
            yield f"{_package_folder(number, place)}/{file}", content
