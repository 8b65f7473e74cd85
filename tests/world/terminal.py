"""Run `rein` as a person would, on a terminal."""

import os
import pty
import subprocess
from contextlib import suppress

from tests.world.machine import REIN


def on_a_terminal(world, *args, typed=""):
    """All that the terminal shows, to the end of the command."""
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([REIN, *map(str, args)], cwd=world.project, env=world.env, **streams):
        os.close(theirs)
        os.write(ours, typed.encode())
        shown = b""
        with suppress(OSError):  # Linux tells the end of a terminal by an error
            while more := os.read(ours, 1 << 16):
                shown += more
    os.close(ours)
    return shown.decode()
