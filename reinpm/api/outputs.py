"""Write the file that an operation was told to make, and never over a program's own."""

import os
from collections.abc import Callable

from reinpm.base import codes
from reinpm.base.errors import ReinError
from reinpm.system.saving import save_bytes, saved_bytes
from scopes.climbing import program_folder_above
from scopes.lockfile import LOCK_FILE
from scopes.manifest import MANIFEST_FILES


def write_output(path: str, data: bytes, is_earlier_output: Callable[[bytes], bool]) -> None:
    """Inside a program, only an earlier output of the same kind may be replaced."""
    real = os.path.realpath(path)
    try:
        if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
            with open(path, "wb") as device:  # such as /dev/stdout
                device.write(data)
            return
        before = saved_bytes(real)
        is_other = before is not None and not is_earlier_output(before)
        is_manifest = os.path.basename(real) in (*MANIFEST_FILES, LOCK_FILE)
        in_program = any(program_folder_above(os.path.dirname(each)) for each in (path, real))
        if is_manifest or (is_other and (in_program or real.endswith(".rein"))):
            message = f"this would overwrite {path}, which is a program's own file"
            raise ReinError(codes.FILE_EXISTS, message, "choose another name")
        save_bytes(real, data)
    except OSError as error:
        message = f"cannot write {path}: {error.strerror}"
        raise ReinError(codes.SYSTEM, message, "choose another place") from None
