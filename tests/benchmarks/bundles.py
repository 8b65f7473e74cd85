"""What the files in a bundle cost: to make it, and to step it."""

import random

from tests.benchmarks.measure import Command, in_turn, print_head, print_row
from tests.world import program
from tests.world.machine import REIN

LOADS = {"no files": (0, 0), "20 scripts": (20, 0), "2,000 scripts and 20 MiB": (2000, 20 << 20)}
LINES = ["bundle ./p -o all.rein", "step all.rein", "start all.rein", "check all.rein"]


def report(world):
    columns = []
    for scripts, size in LOADS.values():
        files = {
            f"scripts/{n % 40}/{n}.sh": "#!/bin/sh\n" + "echo Go.\n" * 200 for n in range(scripts)
        }
        files |= {"data.bin": random.Random(0).randbytes(size)} if size else {}
        folder = world.write(f"load-{scripts}/p", program("p", files=files)).parent
        world.rein(*LINES[0].split(), cwd=folder).ok()
        commands = {line: Command([REIN, *line.split()], folder) for line in LINES}
        columns.append(in_turn(world, commands, 3))
    print_head("A program with", *LOADS)
    for line in LINES:
        print_row(f"`{line.split()[0]}`", *(f"{column[line].ms:,.0f} ms" for column in columns))
