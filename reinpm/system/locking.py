"""Let one process at a time change a folder. The system frees the lock however its holder ends."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from reinpm.base.reporter import Reporter


@contextmanager
def folder_lock(folder: str, reporter: Reporter, work: str) -> Iterator[None]:
    """Hold a folder, made if need be. A folder that was made for nothing is removed again."""
    while True:
        is_new = not os.path.isdir(folder)
        os.makedirs(folder, exist_ok=True)
        try:
            descriptor = os.open(folder, os.O_RDONLY)
        except FileNotFoundError:
            continue
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                reporter.notice(f"waiting for another rein to {work}")
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            if not _is_at(descriptor, folder):  # the holder before us removed it
                continue
            try:
                yield
                return
            finally:
                if is_new:
                    with suppress(OSError):
                        os.rmdir(folder)
        finally:
            os.close(descriptor)


def _is_at(descriptor: int, path: str) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), os.stat(path))
    except FileNotFoundError:
        return False
