"""Copy, watch and remove trees of files, in ways that are safe where files are hard links."""

import os
import shutil
import stat
from contextlib import suppress

Stamp = tuple[int, int, int, int]
Stamps = dict[str, Stamp]  # a path below a tree, from its first slash; "" is the tree itself


def write_file(path: str, data: bytes, mode: int = 0o666) -> None:
    """Replace a file by renaming: in place, the write would reach its other hard links."""
    partial = f"{os.path.dirname(path)}/.{os.path.basename(path)}.partial"
    remove_tree(partial)  # one that is there already may be a link to anywhere
    with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)
    os.rename(partial, path)


def mirror(source: str, target: str) -> Stamps:
    """Copy a file or tree as hard links, and return how each part of the source stood."""
    stamps: Stamps = {}
    waiting, times = [""], []
    while waiting:
        part = waiting.pop()
        status = os.lstat(source + part)
        stamps[part] = _stamp(status)
        if stat.S_ISDIR(status.st_mode):
            os.mkdir(target + part, stat.S_IMODE(status.st_mode) | stat.S_IRWXU)
            waiting += [f"{part}/{name}" for name in os.listdir(source + part)]
            times.append((target + part, (status.st_atime_ns, status.st_mtime_ns)))
            continue
        try:
            os.link(source + part, target + part, follow_symlinks=False)
        except OSError:  # this file system has no hard links, or the file is another user's
            shutil.copy2(source + part, target + part, follow_symlinks=False)
    for folder, moments in times:
        os.utime(folder, ns=moments)
    return stamps


def unshare(path: str) -> None:
    """Give a file its own content, if it has other hard links."""
    status = os.lstat(path)
    if status.st_nlink > 1 and stat.S_ISREG(status.st_mode):
        os.rename(shutil.copy2(path, f"{path}.partial"), path)


def stamp_of(path: str) -> Stamp | None:
    """What changes whenever a file or folder does; None if it is not there."""
    try:
        return _stamp(os.lstat(path))
    except OSError:
        return None


def remove_tree(path: str) -> None:
    """Remove a file, link or tree, if it is there. What a link points to stays."""
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path, ignore_errors=True)
        if os.path.exists(path):  # a user has made a folder in it read-only
            for folder, _, _ in os.walk(path):
                with suppress(OSError):
                    os.chmod(folder, stat.S_IRWXU)
            shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(path)


def _stamp(status: os.stat_result) -> Stamp:
    # Not the ctime: a new hard link changes it.
    return status.st_mtime_ns, status.st_size, status.st_mode, status.st_ino
