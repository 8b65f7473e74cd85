"""Which `.rein` files belong to a program, and their texts."""

import os
from collections.abc import Iterator, Mapping
from itertools import chain

from resolver.binding import Copy
from scopes.climbing import is_skipped
from scopes.files import Unreadable, is_inside, read_text
from scopes.manifest import ENTRY, MANIFEST_FILES

MAX_FILES = 10_000


class Escapes(Unreadable):
    """A symbolic link leads out of a fetched program."""


def read_source(copy: Copy, name: str, unsaved: Mapping[str, str] = {}) -> str | None:
    """The text of the file `name`.rein, or None if the program has none. Raises `Unreadable`."""
    file = f"{name}.rein"
    if copy.files is not None:
        return copy.files.get(file)
    path = f"{copy.place}/{file}"
    folders = list(_folders_above(name))
    if not all(_is_walked(copy, folder) for folder in folders):
        return None
    linked = copy.fetched and any(os.path.islink(f"{copy.place}/{p}") for p in (*folders, file))
    if linked and not is_inside(os.path.realpath(path), copy.place):
        raise Escapes(path, "is a link that leads out of the program", "ship the file itself")
    if unsaved and (text := unsaved.get(os.path.realpath(path))) is not None:
        return text.removeprefix("\ufeff")
    return read_text(path)


def source_names(copy: Copy, unsaved: Mapping[str, str] = {}) -> list[str]:
    """The name of each `.rein` file, in order. It stops one past `MAX_FILES`."""
    if copy.files is not None:
        return sorted(file.removesuffix(".rein") for file in copy.files)
    names = set()
    for file in chain(_unsaved_files(copy, unsaved), _walk(copy)):
        if file.endswith(".rein") and "/." not in f"/{file}":
            names.add(file.removesuffix(".rein"))
            if len(names) > MAX_FILES:
                break
    return sorted(names)


def other_files(copy: Copy) -> Iterator[str]:
    """What else a program ships, such as scripts: all but `.rein` files and manifests."""
    for file in _walk(copy) if copy.files is None else ():
        known = file.endswith(".rein") or file in (*MANIFEST_FILES, "pnpm-lock.yaml")
        if not known and "/." not in f"/{file}":
            yield file


def _unsaved_files(copy: Copy, unsaved: Mapping[str, str]) -> Iterator[str]:
    for path in unsaved:
        file = path.removeprefix(f"{copy.place}/")
        if file != path and all(_is_walked(copy, folder) for folder in _folders_above(file)):
            yield file


def _walk(copy: Copy) -> Iterator[str]:
    """Each folder once. Links come last, so that a folder goes by its own name if it has one."""
    folders, links = [("", copy.place)], list[tuple[str, str]]()
    seen: set[str] = set()
    while folders or links:
        folder, real = (folders or links).pop()
        if real in seen or (copy.fetched and not is_inside(real, copy.place)):
            continue
        seen.add(real)
        try:
            entries = sorted(os.scandir(real), key=lambda entry: entry.name, reverse=True)
        except OSError:
            continue
        for entry in entries:
            path = folder + entry.name
            linked = entry.is_symlink()
            if not (os.path.isdir(entry) if linked else entry.is_dir()):
                yield path
            elif _is_walked(copy, path):
                below = os.path.realpath(entry) if linked else entry.path
                (links if linked else folders).append((f"{path}/", below))


def _folders_above(name: str) -> Iterator[str]:
    at = 0
    while (at := name.find("/", at + 1)) > 0:
        yield name[:at]


def _is_walked(copy: Copy, folder: str) -> bool:
    if copy.program.manifest.entry.startswith(f"{folder}/"):
        return True
    if is_skipped(folder.rpartition("/")[2]):
        return False
    return not os.access(f"{copy.place}/{folder}/{ENTRY}", os.F_OK)
