"""Look for processes that a command has left behind."""

import time
from contextlib import suppress
from pathlib import Path


def assert_none_left(world):
    """Soon, no process runs with the home of this world. Only Linux can tell."""
    mark = f"HOME={world.home}".encode()
    deadline = time.monotonic() + 10
    while left := [folder.name for folder in Path("/proc").glob("[0-9]*") if _has(folder, mark)]:
        assert time.monotonic() < deadline, f"still running: {left}"
        time.sleep(0.02)


def _has(process, variable):
    with suppress(OSError):
        return variable in (process / "environ").read_bytes().split(b"\0")
    return False
