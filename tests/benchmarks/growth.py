"""How each command's time and memory grow with ten times the input, in several shapes."""

from tests.benchmarks import workloads
from tests.benchmarks.measure import Command, in_turn, print_head, print_row
from tests.world.machine import REIN

SMALL, LARGE = 100, 1000

COMMANDS = [
    *("list -l", "list --json", "show p0", "step p0 --input topic=x", "run p0 --input topic=x"),
    *("eval --flow p0", "describe --flow p0", "graph p0", "check p0", "check --all", "tree p0"),
    *("why p0", "bundle p0 -o all.rein", "agent-context", "quest scan", "doctor", "verify"),
    *("install", "update", "outdated"),
]


def installed(shape):
    return lambda world, size: workloads.install(world, f"{shape.__name__}-{size}", shape(size))


def many_scopes(world, size):
    """A chain of folder programs, ten to a scope, each scope a folder deeper than the last."""
    folder = world.write(f"scopes-{size}", {})
    world.git(folder, "init", "--quiet", "--template=")
    for number, (name, files) in enumerate(reversed(workloads.chain(size).items())):
        folder = folder / "d" if number % 10 == 0 else folder
        world.write(folder / "rein" / name, files)
    return folder


def deep_folders(world, size):
    """One folder program whose functions each sit a folder deeper, ten to a folder."""
    files = {"main.rein": workloads.typical("@./f0(topic=topic)")}
    for number in range(size):
        onward = f"@./{'d/' * (number % 10 == 9)}f{number + 1}(topic=topic)"
        text = workloads.typical(onward) if number + 1 < size else workloads.typical()
        files[f"{'d/' * (number // 10)}f{number}.rein"] = text
    folder = world.write(f"deep-{size}/rein/p0", files).parents[1]
    world.git(folder, "init", "--quiet", "--template=")
    return folder


SHAPES = {
    "side by side": installed(workloads.flat),
    "a chain": installed(workloads.chain),
    "diamonds": installed(workloads.diamonds),
    "one huge program": installed(workloads.huge),
    "many scopes": many_scopes,
    "deep folders": deep_folders,
}


def report(world):
    """Each cell: the time at the large size, then the growth of time and of memory."""
    folders = [{size: make(world, size) for size in (SMALL, LARGE)} for make in SHAPES.values()]
    print_head("Command", *SHAPES)
    for words in COMMANDS:
        cells = []
        for sized in folders:
            argv = [REIN, *words.split()]
            commands = {size: Command(argv, cwd, (0, 2)) for size, cwd in sized.items()}
            small, large = in_turn(world, commands, 3).values()
            cells.append(
                f"{large.ms:,.0f} ms, {large.ms / small.ms:.1f}x, {large.mb / small.mb:.1f}x"
            )
        print_row(f"`{words.partition(' p0')[0].removesuffix(' --flow')}`", *cells)
