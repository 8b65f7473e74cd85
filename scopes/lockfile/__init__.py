"""The structure of `pnpm-lock.yaml`, which is known nowhere else.

pnpm writes one sorted entry for each package. Entries are kept as text and read when asked for,
since a YAML parser takes longer over a large scope than all the rest of an install.
"""

from scopes.lockfile.entries import SECTIONS, Origin, Root
from scopes.lockfile.lock import LINK, LOCK_FILE, Lock, Package, has_conflict, lock_in

__all__ = [
    "LINK",
    "LOCK_FILE",
    "SECTIONS",
    "Lock",
    "Origin",
    "Package",
    "Root",
    "has_conflict",
    "lock_in",
]
