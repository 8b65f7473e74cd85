"""Write, measure and remove files, in ways that are safe where they are links."""

import os
import stat
from contextlib import suppress

Stamp = tuple[int, int, int, int]


def write_file(path: str, data: bytes, mode: int = 0o666) -> None:
    """Replace a file by renaming: in place, the write would reach its other hard links."""
    partial = f"{os.path.dirname(path)}/.{os.path.basename(path)}.partial"
    remove_tree(partial)  # one that is there already may be a link to anywhere
    with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)
    os.rename(partial, path)


def unshare(path: str) -> None:
    """Give a file its own content, if it has other hard links."""
    status = os.lstat(path)
    if status.st_nlink > 1 and stat.S_ISREG(status.st_mode):
        import shutil

        partial = shutil.copy2(path, f"{path}.partial")
        with open(partial, "rb") as file:
            os.fsync(file.fileno())  # the file may hold an edit, which a power cut must not empty
        os.rename(partial, path)


def stamp_of(path: str) -> Stamp | None:
    """What changes whenever a file or folder does; None if it is not there."""
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_mode, status.st_ino


def file_sizes(folder: str) -> list[int]:
    """The size of each file below a folder, which another process may be changing."""
    sizes = []
    for at, _, files in os.walk(folder):
        for file in files:
            with suppress(OSError):
                sizes.append(os.lstat(f"{at}/{file}").st_size)
    return sizes


def remove_tree(path: str) -> None:
    """Remove a file, link or tree, if it is there. What a link points to stays."""
    if os.path.isdir(path) and not os.path.islink(path):
        import shutil

        shutil.rmtree(path, ignore_errors=True)
        if os.path.exists(path):  # a user has made a folder in it read-only
            for folder, _, _ in os.walk(path):
                with suppress(OSError):
                    os.chmod(folder, stat.S_IRWXU)
            shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(path)
