"""Time `rein outdated` over 50 git sources, each of which takes 100 ms to answer."""

import statistics
import time

from tests.benchmarks.measure import print_head, print_row
from tests.world import program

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


def report(world):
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

    slow, fast = seconds(in_turn), seconds(at_once)
    print_head("`rein outdated`", "`git ls-remote`, one after another", "Ratio", "Target")
    print_row(f"{fast:.2f} s", f"{slow:.2f} s", f"{fast / slow:.2f}", str(TARGET))
