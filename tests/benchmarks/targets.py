"""`rein` against its targets, side by side with the peers."""

import itertools
import sys
import time
from statistics import median

from reinpm.operations.checking import check
from scopes.catalog import Catalog
from scopes.locations import scope_at
from tests.benchmarks import peers, workloads
from tests.benchmarks.measure import Command, in_turn, print_head, print_row
from tests.world.machine import REIN

ROUNDS = 31


def report(world):
    peers.fetch(world)
    projects = {
        n: workloads.install(world, f"flat-{n}", workloads.flat(n)) for n in (10, 200, 2000)
    }
    print_head("Work", "`rein`", "Peak memory", "Compared with", "Ratio", "Target")
    for size, target in (10, 0.7), (200, 0.5), (2000, 0.75):
        ours = Command([REIN, "list", "-l"], projects[size])
        others = peers.listing(world, size)
        compare(
            world, f"`list -l`, {size:,} programs", ours, others, target, 31 if size < 999 else 11
        )
    stepping(world)
    installing(world, projects[200])
    reading_files(world, projects[200])
    checking(world)


def compare(world, work, ours, others, target, rounds=ROUNDS):
    """One row: `rein` against the fastest of the others."""
    figures = in_turn(world, {"rein": ours, **others}, rounds)
    ms, mb = figures.pop("rein")
    ranked = sorted(figures.items(), key=lambda item: item[1].ms)
    against = ", ".join(f"{name} {figure.ms:,.0f} ms" for name, figure in ranked)
    ratio = ms / ranked[0][1].ms
    missed = " (missed)" if ratio > target else ""
    print_row(work, f"{ms:.0f} ms", f"{mb:.0f} MB", against, f"{ratio:.2f}", f"{target}{missed}")


def stepping(world):
    project = workloads.install(world, "closure", workloads.chain(10, functions=10))
    ours = Command([REIN, "step", "p0", "--input", "topic=x"], project, (2,))
    baseline = {"`import click`": Command([sys.executable, "-c", "import click"], project)}
    compare(world, "`step`, closure of 10 programs and 100 functions", ours, baseline, 2.2)


def installing(world, full):
    source = world.repository("one", workloads.flow("one"))
    numbers = itertools.count()

    def new_project():
        files = {"package.json": {"private": True}, ".claude/settings.json": {}}
        folder = world.write(f"new-{next(numbers)}", files)
        world.git(folder, "init", "--quiet", "--template=")
        return folder

    def without_it():
        world.rein("uninstall", "one", cwd=full)
        return full

    empty = Command([REIN, "install", source], new_project)
    others = peers.installing(world, new_project)
    compare(world, "`install` from a local git repository", empty, others, 0.5, 11)
    ours = Command(empty.argv, without_it)
    compare(world, "the same, into a scope of 200", ours, {"the empty scope": empty}, 1.5, 11)
    listing = {"`list -l`": Command([REIN, "list", "-l"], without_it())}
    compare(
        world, "bare `install`, nothing to do, 200", Command([REIN, "install"], full), listing, 1.5
    )


def reading_files(world, project):
    files = len(list(project.glob("rein/npm/node_modules/p*/*.rein")))
    commands = {
        words: Command([REIN, *words.split()], project)
        for words in ("list -l", "list --json", "check --all")
    }
    figures = in_turn(world, commands, ROUNDS)
    base = figures.pop("list -l").ms
    for words, (ms, mb) in figures.items():
        each = (ms - base) / files
        work, target = f"`{words}`, 200 programs, {files} files", "0.3" + " (missed)" * (each > 0.3)
        print_row(
            work,
            f"{ms:.0f} ms",
            f"{mb:.0f} MB",
            f"`list -l` {base:.0f} ms",
            f"+{each:.2f} ms a file",
            target,
        )


def checking(world):
    """The gate alone, inside this process."""
    medians = {}
    for size in 100, 1000:
        scope = world.write(f"checked-{size}/p0", workloads.flow("p0", size)).parent
        times = []
        for _ in range(11):
            catalog, start = Catalog([scope_at("user", str(scope))]), time.perf_counter()
            assert check(catalog, catalog.visible()).verdict != "FAIL"
            times.append((time.perf_counter() - start) * 1000)
        medians[size] = median(times)
    each, growth = medians[100] / 100, medians[1000] / medians[100]
    print_row(
        "checking a 25-line file, once started",
        f"{each:.2f} ms",
        "",
        "",
        "",
        "0.3 ms" + " (missed)" * (each > 0.3),
    )
    print_row(
        "checking 1,000 such files",
        f"{medians[1000]:.0f} ms",
        "",
        f"100 files {medians[100]:.0f} ms",
        f"{growth:.1f}",
        "12" + " (missed)" * (growth > 12),
    )
