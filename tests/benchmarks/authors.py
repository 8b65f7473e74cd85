"""Time the commands that fetch, publish or set up, on a small and a large program."""

import shutil
from contextlib import closing

from tests.benchmarks import workloads
from tests.benchmarks.measure import Command, in_turn, print_head, print_row
from tests.world import Registry
from tests.world.machine import REIN

SIZES = 100, 1000


def report(world):
    with closing(Registry(world.write("registry", {}))) as registry:
        world.use(registry)
        columns = [in_turn(world, commands(world, registry, size), 5) for size in SIZES]
    print_head("Command", *(f"{size:,} functions" for size in SIZES))
    for name in columns[0]:
        print_row(f"`{name}`", *(f"{column[name].ms:,.0f} ms" for column in columns))


def commands(world, registry, size):
    """In the order of a round, which leaves everything as it found it."""
    name = f"flow-{size}"

    def release(version):
        files = workloads.flow(name, size)
        files["package.json"] |= {"version": version, "keywords": ["rein"]}
        return files

    registry.publish(release("1.0.0"))
    world.rein("install", name).ok()
    registry.publish(release("1.1.0"))
    author = world.write(f"{name}-next", release("1.2.0"))
    caller = world.write(f"{name}-caller", workloads.flow("caller"))

    def without_the_new_folder():
        shutil.rmtree(world.root / "new-flow", ignore_errors=True)
        return world.root

    lines = {
        "search": ("search flow --from npm", world.project),
        "info": (f"info {name}", world.project),
        "diff": (f"diff {name}", world.project),
        "install": (f"install -g {name}", world.project),
        "uninstall": (f"uninstall -g {name}", world.project),
        "init": ("init new-flow", without_the_new_folder),
        "add": (f"add {name}", caller),
        "remove": (f"remove {name}", caller),
        "publish --dry-run": ("publish --dry-run", author),
        **{line: (line, world.project) for line in ("rules", "config list", "completion zsh")},
    }
    return {key: Command([REIN, *line.split()], cwd) for key, (line, cwd) in lines.items()}
