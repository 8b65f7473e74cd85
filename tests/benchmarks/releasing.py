"""Time `rein publish --all` of one program and of many, to a real registry."""

from contextlib import closing
from itertools import count

from tests.benchmarks import workloads
from tests.benchmarks.measure import Command, in_turn, print_head, print_row
from tests.world import Registry, calling
from tests.world.machine import REIN

MANY = 20
SHAPES = {
    "1 program": (1, lambda number: None),
    f"{MANY} that bind one of them": (MANY, lambda number: 0 if number else None),
    f"{MANY} in a chain": (MANY, lambda number: number - 1 if number else None),
}


def report(world):
    with closing(Registry(world.write("registry", {}))) as registry:
        world.use(registry)
        commands = {
            name: Command([REIN, "publish", "--all"], next_version(world, f"@team-{at}", *shape))
            for at, (name, shape) in enumerate(SHAPES.items())
        }
        figures = in_turn(world, commands, 3)
    one = figures["1 program"].ms
    print_head("`rein publish --all`", "Time", "Against one")
    for name, figure in figures.items():
        print_row(name, f"{figure.ms:,.0f} ms", f"{figure.ms / one:.1f}")


def next_version(world, scope, size, binds):
    """Each round commits a new version of every program, which is compared with the last."""
    root, rounds = world.write(scope, {}), count()
    world.git(root, "init", "--quiet")

    def prepare():
        version = f"1.{next(rounds)}.0"
        for number in range(size):
            files = workloads.flow(f"{scope}/flow-{number}")
            files["package.json"] |= {"version": version, "keywords": ["rein"]}
            if (below := binds(number)) is not None:
                files["package.json"]["dependencies"] = {"base": f"link:../flow-{below}"}
                files["onward.rein"] = calling("base(topic=`all`)")
            world.write(root / f"flow-{number}", files)
        world.commit(root)
        return root

    return prepare
