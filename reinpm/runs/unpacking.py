"""Put the files that a bundle carries in the cache, for a step that belongs to no saved run."""

import os

from reinpm.base.reporter import SILENT
from reinpm.runs.folders import carried_tree, changed_files, name_of, write_files
from reinpm.system.caches import existing_caches, size_of, usable_cache
from reinpm.system.files import remove_tree
from reinpm.system.locking import folder_lock
from resolver.binding import Copy

_UNPACKED = "bundles-v1"
_WORK = "unpack a bundle"


def unpacked(copy: Copy) -> str:
    """The folder that a bundled program's steps name. What was changed there is put back."""
    cache, tree = usable_cache(_UNPACKED), carried_tree(copy)
    root = f"{cache}/{name_of(tree)}"
    if changed_files(root, tree):
        with folder_lock(cache, SILENT, _WORK):
            write_files(root, changed_files(root, tree))
    return os.path.normpath(f"{root}/{os.path.relpath(copy.folder, copy.place)}")


def clean() -> int:
    """Remove all that was unpacked, and return the bytes that it held."""
    freed = 0
    for cache in existing_caches(_UNPACKED):
        with folder_lock(cache, SILENT, _WORK):
            freed += size_of(cache)
            remove_tree(cache)
    return freed
