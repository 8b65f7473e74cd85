"""A scope that is changed again and again, two programs at a time, so that a mix would show."""

import os
import sys
from pathlib import Path

from tests.world import program, saying, write

SABOTAGE = Path(__file__).with_name("sabotage.py")


def sabotage(fault, step, exchange=True):
    """The `through` that strikes a command."""
    return [sys.executable, SABOTAGE, fault, step, "yes" if exchange else "no"]


class Rounds:
    """`kept` is edited, and pnpm moves it whenever its peer `x` comes or goes."""

    def __init__(self, world):
        self.world, self.version = world, 0
        world.install("kept", peerDependencies={"x": "*"})
        write(world.installed("kept"), {"main.rein": saying("my way")})
        self._release()
        self.state = self.observe()

    def change(self, verb):
        """The arguments of the next change, and the state that it leads to."""
        if "x" in self.state and verb == "uninstall":
            return ["uninstall", "x", "y"], {"kept": "my way"}
        if "x" in self.state:
            self._release()
        new = {"kept": "my way", **{name: f"{name} 1.0.{self.version}" for name in "xy"}}
        return ["update"] if "x" in self.state else ["install", *self.sources], new

    def observe(self):
        """What a reader sees: each program's words, which it gives only if it is whole."""
        rows = self.world.rein("list", "--json").ok().json
        return {row["name"]: row["first_step"].get("instruction", row) for row in rows}

    def settle(self, new):
        """Check that the scope is as it was or as it was to be; say which."""
        old, self.state = self.state, self.observe()
        assert self.state in (old, new)
        return "new" if self.state == new else "old"

    def finish(self):
        """One more change, left alone: it works, and clears what the others left."""
        args, new = self.change("uninstall")
        self.world.rein(*args).ok()
        assert self.settle(new) == "new"
        assert os.listdir(self.world.scope) == ["npm"]
        assert [each["file"] for each in self.world.rein("verify", "--json").json] == ["main.rein"]

    def _release(self):
        self.version += 1
        version = f"1.0.{self.version}"
        self.sources = [
            self.world.repository("x", program("x", version)),
            self.world.tarball("y.tgz", program("y", version)),
        ]
