"""Mend pnpm's store after a power cut: pnpm flushes no file there, and trusts an emptied one."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from scopes.receipt import file_bytes


def drop_emptied_files(project: str) -> bool:
    """Remove them from the store that a project was built from. True if there were any."""
    from hashlib import sha512

    record = file_bytes(f"{project}/node_modules/.modules.yaml")
    store = re.search(rb"""storeDir"?: ["']?([^"'\n]+)""", record)
    if not store or not any(_empty_files(f"{project}/node_modules/.pnpm")):
        return False
    # A file's path in the store spells the hash of its content.
    files, dropped = f"{os.fsdecode(store[1])}/files", False
    for path in _empty_files(files):
        spelled = path.removeprefix(files).replace("/", "").removesuffix("-exec")
        if re.fullmatch("[0-9a-f]{128}", spelled) and spelled != sha512().hexdigest():
            with suppress(OSError):
                os.unlink(path)
                dropped = True
    return dropped


def _empty_files(root: str) -> Iterator[str]:
    for folder, _, names in os.walk(root):
        for name in names:
            with suppress(OSError):
                if os.lstat(f"{folder}/{name}").st_size == 0:
                    yield f"{folder}/{name}"
