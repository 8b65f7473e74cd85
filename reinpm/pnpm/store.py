"""Mend pnpm's store after a power cut: pnpm flushes no file there, and trusts a damaged one."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from scopes.receipt import file_bytes


def drop_damaged_files(project: str, packages: Iterable[str]) -> bool:
    """Remove them from the store that some packages were built from. True if there were any."""
    record = file_bytes(f"{project}/node_modules/.modules.yaml")
    store = re.search(rb"""storeDir"?: ["']?([^"'\n]+)""", record)
    if not store:
        return False
    files = f"{os.fsdecode(store[1])}/files"
    # A file's path in the store spells the hash of its content, so a damaged copy has no path.
    # An emptied one may have: that of another package's empty file.
    suspect_sizes = {
        size
        for package in packages
        for path, size in _sizes(package)
        if size == 0 or not any(map(os.path.exists, _places(files, path)))
    }
    dropped = False
    for path, size in _sizes(files) if suspect_sizes else ():
        is_content = re.fullmatch("/[0-9a-f]{2}/[0-9a-f]{126}(-exec)?", path.removeprefix(files))
        if size in suspect_sizes and is_content:
            with suppress(OSError):
                if path not in _places(files, path):
                    os.unlink(path)
                    dropped = True
    return dropped


def _places(files: str, path: str) -> tuple[str, str]:
    """Where the store keeps the content of a file, without and with a run bit."""
    from hashlib import file_digest

    with open(path, "rb") as file:
        spelled = file_digest(file, "sha512").hexdigest()
    place = f"{files}/{spelled[:2]}/{spelled[2:]}"
    return place, f"{place}-exec"


def _sizes(root: str) -> Iterator[tuple[str, int]]:
    for folder, _, names in os.walk(root):
        for path in (f"{folder}/{name}" for name in names):
            with suppress(OSError):
                if not os.path.islink(path):
                    yield path, os.lstat(path).st_size
