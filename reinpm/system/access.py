"""Let whoever could read the old files read the new ones, whatever the writer's umask."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress


def copy_access(old: str, new: str) -> bool:
    """Give a file the mode and, where allowed, the owner of the one that it replaces, if any."""
    try:
        status = os.lstat(old)
    except FileNotFoundError:
        return False
    if not stat.S_ISREG(status.st_mode):
        return False
    with suppress(OSError):
        os.chown(new, status.st_uid, status.st_gid)
    with suppress(PermissionError):  # this file system has no modes
        os.chmod(new, stat.S_IMODE(status.st_mode))
    return True


def share_like(folder: str, paths: Iterable[str]) -> None:
    """Open new files and folders to those who may read the folder that they were made for."""
    model = os.stat(folder)
    owner = model.st_uid if os.geteuid() == 0 else os.geteuid()
    for path in paths:
        status = os.lstat(path)
        shared = 0o055 if status.st_mode & stat.S_IXUSR else 0o044
        if stat.S_ISDIR(status.st_mode):
            shared |= stat.S_IWGRP
        mode = status.st_mode | (model.st_mode & shared)
        if (status.st_uid, status.st_gid) != (owner, model.st_gid):
            with suppress(OSError):  # the writer is not in that group
                os.chown(path, owner, model.st_gid, follow_symlinks=False)
        if mode != status.st_mode:
            with suppress(PermissionError):
                os.chmod(path, stat.S_IMODE(mode))
