"""Measure the agents' interfaces: `python -m tests.benchmarks.agents`. It is no test."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tests.agents.client import hosted
from tests.agents.programs import SHIP, SHIPPING, VERSION
from tests.world import World, calling, program, saying

RUNS = 1000
SIZES = (10, 200, 2000)
START = json.dumps({"hook_event_name": "SessionStart"})

TOOLS = {
    "rein_programs": {},
    "rein_show": {"name": "ship"},
    "rein_check": {"name": "ship"},
    "rein_start": {"name": "ship", "inputs": VERSION},
    "rein_step": {"name": "ship", "inputs": VERSION},
    "rein_tree": {"name": "ship"},
    "rein_why": {"name": "deploy"},
    "rein_list": {},
}
VERBS = [
    "load ../extra",
    "compile ship",
    f"run ship {json.dumps(VERSION)}",
    "set main.ready yes",
    "show graphs",
    "call list",
    "call check",
]


def milliseconds(work, *args, **options):
    start = time.perf_counter()
    work(*args, **options)
    return (time.perf_counter() - start) * 1000


def median(times, work, *args, **options):
    return statistics.median(milliseconds(work, *args, **options) for _ in range(times))


def host_megabytes():
    """The resident memory of the host, which is this process's only `serve` child."""
    me = str(os.getpid())
    host = subprocess.check_output(["pgrep", "-P", me, "-f", "serve"], text=True).strip()
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", host])) / 1024


def live_runs(world, programs):
    world.write(world.scope, SHIPPING | {f"s{n}/main.rein": SHIP for n in range(programs)})
    with hosted(world) as host:
        starts = [
            host.call("rein_start", name=f"s{n % programs}", inputs=VERSION) for n in range(RUNS)
        ]
        runs = [step["run"] for step in starts]
        times = [milliseconds(host.result, "rein_answer", run_id=r, value=True) for r in runs]
        listing = median(5, host.result, "rein_list")
        print(
            f"{RUNS:,} live runs of {programs:,} program(s): rein_answer "
            f"{statistics.median(times):.2f} ms, rein_list {listing:.0f} ms, "
            f"host {host_megabytes():.0f} MB"
        )


def catalog(world, size):
    world.write(world.scope, SHIPPING)
    world.write("extra", {"main.rein": saying("Go.")})
    for number in range(size - 2):
        name = f"p{number}"
        world.write(world.scope / name, program(name, description=f"Do part {number} of the work."))


def hook(world):
    catalog(world, 200)
    pairs = [
        (milliseconds(world.rein, "hook", input=START), milliseconds(world.rein, "list", "-l"))
        for _ in range(40)
    ]
    hooked, listed = map(statistics.median, zip(*pairs, strict=True))
    print(f"200 programs: hook {hooked:.1f} ms, list -l {listed:.1f} ms, {hooked / listed:.2f}x")


def calls(world, size):
    """The time of each tool, shell verb and quest move."""
    catalog(world, size)
    with hosted(world, "--allow", "step,tree,why") as host:
        times = {tool: median(7, host.result, tool, **given) for tool, given in TOOLS.items()}
    shell = world.start("shell", "--json")

    def line(text):
        print(text, file=shell.stdin, flush=True)
        assert json.loads(shell.stdout.readline())["ok"]

    times |= {f"shell: {verb}": median(7, line, verb) for verb in VERBS}
    world.finish(shell)
    # The worst case for a quest: one long chain, broken at its end.
    chain = {f"p{n}/main.rein": calling(f"p{n + 1}") for n in range(size - 2)}
    world.write(world.scope, chain)
    for move in "scan", "next", "submit p0", "status":
        times[f"quest {move}"] = median(3, world.rein, "quest", *move.split())
    return times


def in_world(measure, *args):
    with tempfile.TemporaryDirectory() as folder:
        world = World(Path(folder))
        try:
            return measure(world, *args)
        finally:
            world.close()


def main():
    in_world(live_runs, 1)
    in_world(live_runs, RUNS)
    in_world(hook)
    columns = [in_world(calls, size) for size in SIZES]
    print(f"\n{'median ms, by programs':40}" + "".join(f"{size:>10,}" for size in SIZES))
    for name in columns[0]:
        print(f"{name:40}" + "".join(f"{column[name]:10.1f}" for column in columns))


if __name__ == "__main__":
    main()
