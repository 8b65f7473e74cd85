"""Write so that a power cut loses nothing: flush a file, then the folder that names it."""

import errno
import fcntl
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress

from reinpm.system.files import remove_tree

_FLUSHERS = 16  # flushes that wait together share one commit of the file system's journal


def write_durably(path: str, data: bytes, mode: int = 0o666) -> None:
    """Replace a file, whole or not at all. `mode`, less the umask, is for a file that is new."""
    folder, name = os.path.split(path)
    partial = os.path.join(folder, f".{name}.partial")
    remove_tree(partial)  # one that is there already may be a link to anywhere
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            copy_access(path, partial)
            _sync(file.fileno())
        os.rename(partial, path)
    except BaseException:
        remove_tree(partial)
        raise
    flush(folder or ".")


def remove_durably(path: str) -> None:
    """Remove a file, link or tree, if it is there, so that it does not come back."""
    if os.path.lexists(path):
        remove_tree(path)
        flush(os.path.dirname(path) or ".")


def make_folders(path: str, mode: int = 0o777) -> None:
    """Make a folder and those above it, where they are missing. `mode` is for the last."""
    if os.path.isdir(path):
        return
    parent = os.path.dirname(os.path.abspath(path))
    make_folders(parent)
    os.makedirs(path, mode, exist_ok=True)
    flush(parent)


def flush(path: str) -> None:
    """Put a file's content, or a folder's list of names, on the disk."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except PermissionError:  # a folder that may be written but not read
        return
    try:
        _sync(descriptor)
    finally:
        os.close(descriptor)


def flush_all(paths: Iterable[str]) -> None:
    """Flush many files and folders, in no order."""
    from threading import Thread

    waiting = list(dict.fromkeys(paths))
    failures: list[OSError] = []

    def flush_share(share: list[str]) -> None:
        try:
            for path in share:
                flush(path)
        except OSError as failure:
            failures.append(failure)

    count = min(_FLUSHERS, (len(waiting) + 1) // 2)
    flushers = [Thread(target=flush_share, args=[waiting[n::count]]) for n in range(count)]
    for flusher in flushers:
        flusher.start()
    for flusher in flushers:
        flusher.join()
    if failures:
        raise failures[0]


def flush_tree(path: str) -> None:
    """Flush all that is in a folder, and the folder that names it."""
    flush_all([*flushable(path), os.path.dirname(path)])


def flushable(path: str) -> list[str]:
    """The files and folders of a tree. A link is flushed with its folder."""
    mode = os.lstat(path).st_mode
    if not stat.S_ISDIR(mode):
        return [path] if stat.S_ISREG(mode) else []
    found, folders = [], [path]
    for folder in folders:
        for entry in list(os.scandir(folder)):
            if entry.is_dir(follow_symlinks=False):
                folders.append(entry.path)
            elif entry.is_file(follow_symlinks=False):
                found.append(entry.path)
    return found + folders


def copy_access(old: str, new: str) -> None:
    """Give a file the mode and, where that is allowed, the owner of the one that it replaces."""
    try:
        status = os.lstat(old)
    except FileNotFoundError:
        return
    if stat.S_ISREG(status.st_mode):
        with suppress(OSError):
            os.chown(new, status.st_uid, status.st_gid)
        os.chmod(new, stat.S_IMODE(status.st_mode))


def _sync(descriptor: int) -> None:
    if sys.platform == "darwin":  # there, fsync leaves the data in the drive's own cache
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # this file system flushes no folder
            raise
