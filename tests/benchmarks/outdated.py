"""Time `rein outdated` over 50 git sources, each of which takes 100 ms to answer.

Run it from the repository's root: python -m tests.benchmarks.outdated
"""

import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.world import World, program

SOURCES = 50
RUNS = 5
TARGET = 0.25

# In place of ssh: wait, then run here what git wants run on the host.
SLOW_HOST = '#!/bin/sh\nsleep 0.1\nexec sh -c "$2"\n'


def seconds(work):
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def measure(world):
    names = [f"program-{number}" for number in range(SOURCES)]
    sources = [world.repository(name, program(name)) for name in names]
    world.rein("install", *sources).ok()
    for name in names:
        world.repository(name, program(name, "1.1.0"))
    host = world.write("bin", {"slow-host": SLOW_HOST}) / "slow-host"
    world.env |= {"GIT_SSH_COMMAND": str(host), "GIT_SSH_VARIANT": "simple"}
    world.git(world.root, "config", "--global", "url.ssh://127.0.0.1/.insteadOf", "file:///")

    def in_turn():
        for source in sources:
            world.git(world.root, "ls-remote", source.removeprefix("git+"))

    def at_once():
        assert len(world.rein("outdated", "--json").ok().json) == SOURCES

    return seconds(in_turn), seconds(at_once)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, closing(World(Path(folder))) as world:
        in_turn, at_once = measure(world)
    print(f"git ls-remote, one after another  {in_turn:.2f} s")
    print(f"rein outdated                     {at_once:.2f} s")
    print(f"ratio                             {at_once / in_turn:.2f} (target: under {TARGET})")
