"""Writers queue, readers see one whole state, and a change by hand meanwhile is not lost."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.faults import report, size
from tests.faults.rounds import sabotage
from tests.world import program, saying, write


def read_until(world, cwd, done):
    """Each writer installs a pair, so a reader must see both of it or neither, and no fault."""
    reads = 0
    while not done.is_set():
        rows = world.rein("list", "--json", cwd=cwd).ok().json
        assert all(row["first_step"]["kind"] == "done" for row in rows), rows
        names = {row["name"] for row in rows}
        assert {name[1:] for name in names if name[0] == "a"} == {
            name[1:] for name in names if name[0] == "b"
        }
        reads += 1
    return reads


def test_parallel_writers_all_land_while_readers_loop(world):
    writers, rounds, reads = size(8, 16), size(1, 20), 0
    pairs = [
        [world.repository(f"a{n}", program(f"a{n}")), world.tarball(f"{n}.tgz", program(f"b{n}"))]
        for n in range(writers)
    ]
    names = sorted(f"{half}{n}" for half in "ab" for n in range(writers))
    for number in range(rounds):
        cwd, done = world.write(f"round-{number}", {}), threading.Event()
        world.git(cwd, "init", "--quiet")
        with ThreadPoolExecutor() as pool:
            readers = [pool.submit(read_until, world, cwd, done) for _ in range(2)]
            try:
                for process in [world.start("install", *pair, cwd=cwd) for pair in pairs]:
                    world.finish(process).ok()
            finally:
                done.set()
        reads += sum(reader.result() for reader in readers)
        lock = (cwd / "rein/npm/pnpm-lock.yaml").read_text()
        assert world.names(cwd=cwd) == names
        assert all(f"\n      {name}:\n" in lock for name in names)
    report(f"0 lost installs, 0 failed reads: {writers} writers, {rounds} rounds, {reads} reads")


@pytest.fixture
def held(world, server):
    """An install that has copied the scope, and waits for a server until that is `released`."""
    world.use(server)
    world.install("kept")
    server.faults[server.publish(program("slow"))] = "silent"
    process = world.start("install", "slow")
    server.faulted.wait(60)
    return process


def test_a_writer_says_what_it_waits_for(world, server, held):
    second = world.start("uninstall", "kept")

    assert f"waiting for another rein to finish changing {world.scope}" in second.stderr.readline()
    server.released.set()

    world.finish(held).ok()
    world.finish(second).ok()
    assert world.names() == ["slow"]


def test_an_edit_and_a_pull_during_a_change_are_kept(world, server, held):
    specs = {**world.specs(), "pulled": world.repository("pulled", program("pulled"))}
    write(world.installed("kept"), {"main.rein": None})
    write(world.installed("kept"), {"main.rein": saying("my way"), "notes.txt": "mine"})
    write(world.scope / "npm", {"package.json": {"dependencies": specs}, "NOTE": "why"})
    server.released.set()

    world.finish(held).ok()

    assert world.names() == ["kept", "pulled", "slow"]
    assert world.says("kept") == "my way"
    assert (world.installed("kept") / "notes.txt").exists()
    assert (world.scope / "npm/NOTE").exists()


def test_an_edit_at_the_very_moment_of_the_swap_is_saved(world):
    world.install("triage")
    editing = sabotage(f"edit:{world.installed('triage')}/late.txt", "swap+0")

    result = world.finish(world.start("uninstall", "triage", through=editing)).ok()

    saved = Path(result.stderr.split()[-1])
    assert (saved / "node_modules/triage/late.txt").read_text() == "last moment"
