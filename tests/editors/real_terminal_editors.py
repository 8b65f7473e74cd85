"""Neovim and Helix, each set up as the manual says."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from pathlib import Path

import pytest

from tests.editors.draft import assert_mended, set_up_in_manual
from tests.world import calling, tools

pytestmark = pytest.mark.pnpm


def test_a_program_is_mended_and_another_written_in_neovim(world, draft):
    set_up = world.write("neovim", {"init.lua": set_up_in_manual("lua")}) / "init.lua"
    script = Path(__file__).with_name("neovim.lua")
    command = [tools.neovim(), "--clean", "--headless", "-l", script, set_up]
    done = subprocess.run(command, cwd=draft, env=world.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert_mended(world, draft)
    world.rein("check", "--strict", "greet").ok()
    world.rein("fmt", "--check", draft.parent / "greet").ok()


def test_a_program_is_mended_in_helix_with_a_move_into_a_new_folder(world, draft):
    world.write(world.home, {".config/helix/languages.toml": set_up_in_manual("toml")})
    with Terminal([tools.helix(), "review.rein"], draft, world.env) as helix:
        helix.sees("●")
        helix.type("]d", then_sees="ends with no")
        helix.type("14ggi  return @./sh", then_sees="@./ship")
        helix.type("\t(link=link);", "\x1b", ":format\r", "7ggfp", " r", then_sees="rename-to")
        # Twice, so that the second rename finds the test's key only in a buffer that is not saved.
        helix.type("\x15interim\r", then_sees="interim")
        helix.type("7ggfi", " r", then_sees="rename-to")
        helix.type("\x15mended\r", then_sees="mended")
        helix.type(":open ship.rein\r", "2gg", " a", then_sees="Move")
        helix.type("\r")
        helix.until(lambda: (draft / "review/ship.rein").exists())
        helix.type(":write-quit-all\r")
        helix.until(lambda: helix.process.poll() is not None)
    assert_mended(world, draft)


def test_a_missing_function_is_written_out_in_helix(world, draft):
    world.write(world.home, {".config/helix/languages.toml": set_up_in_manual("toml")})
    folder = world.write(draft.parent / "greet", {"main.rein": calling("./wave")})
    with Terminal([tools.helix(), "main.rein"], folder, world.env) as helix:
        helix.sees("●")
        helix.type("]d", " a", then_sees="Create")
        helix.type("\r", ":write-quit-all\r")
        helix.until(lambda: helix.process.poll() is not None)
    world.rein("check", "--strict", folder).ok()
    world.rein("fmt", "--check", folder).ok()


class Terminal:
    """A program on a terminal of its own, and the letters that it has drawn since the last key."""

    def __init__(self, command, cwd, env):
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 40, 160, 0, 0))
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *command],
            cwd=cwd,
            env=env | {"TERM": "xterm-256color"},
            **dict.fromkeys(("stdin", "stdout", "stderr"), slave),
        )
        self.slave, self.drawn = slave, b""

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()
        os.close(self.master)
        os.close(self.slave)

    def type(self, *bursts, then_sees=None):
        for keys in bursts:
            # Let it draw first: an escape with a key right behind it would be Alt and that key.
            while self._read(1):
                pass
            self.drawn = b""
            os.write(self.master, keys.encode())
        if then_sees:
            self.sees(then_sees)

    def sees(self, text):
        self.until(lambda: text.replace(" ", "") in self._letters())

    def until(self, holds):
        deadline = time.monotonic() + 30
        while not holds():
            assert time.monotonic() < deadline, self._letters()
            self._read(0.1)

    def _read(self, seconds):
        is_ready = bool(select.select([self.master], [], [], seconds)[0])
        self.drawn += os.read(self.master, 1 << 16) if is_ready else b""
        return is_ready

    def _letters(self):
        return re.sub(r"\x1b\[[\d;:?<>]*[ -/]*[@-~]| ", "", self.drawn.decode(errors="replace"))
