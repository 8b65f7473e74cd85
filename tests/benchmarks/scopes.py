"""What the size of a scope adds to an install, with every flush."""

import itertools

from tests.benchmarks import workloads
from tests.benchmarks.measure import Command, in_turn, print_head, print_row
from tests.benchmarks.targets import against_target
from tests.world import Server
from tests.world.machine import REIN

TARGETS = {200: 1.2, 2000: 2}
ROUNDS = 11


def report(world):
    server = Server()
    world.use(server)
    server.publish(workloads.flow("one"))
    sources = {
        "a local repository": world.repository("one", workloads.flow("one")),
        "a registry": "one",
    }
    scopes = {n: workloads.install(world, f"flat-{n}", workloads.flat(n)) for n in TARGETS}
    numbers = itertools.count()

    def empty():
        folder = world.write(f"new-{next(numbers)}", {})
        world.git(folder, "init", "--quiet", "--template=")
        return folder

    def without_it(size):
        def ready():
            world.rein("uninstall", "one", cwd=scopes[size])
            return scopes[size]

        return ready

    print_head("Install from", "Into a scope of", "Time", "Empty scope", "Ratio", "Target")
    for kind, source in sources.items():
        folders = {0: empty, **{size: without_it(size) for size in TARGETS}}
        commands = {size: Command([REIN, "install", source], cwd) for size, cwd in folders.items()}
        figures = in_turn(world, commands, ROUNDS)
        for size, target in TARGETS.items():
            ratio = figures[size].ms / figures[0].ms
            times = f"{figures[size].ms:.0f} ms", f"{figures[0].ms:.0f} ms"
            print_row(kind, f"{size:,}", *times, f"{ratio:.2f}", against_target(ratio, target))
    server.close()
