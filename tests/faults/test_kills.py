"""Kill a change at any moment, and the next command sees the old scope or the new one."""

import os
import random
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress

import pytest

from tests.faults import SEED, report, size
from tests.faults.rounds import Rounds, sabotage
from tests.world import program
from tests.world.processes import assert_none_left


def kill_in_time(world, args, name, seconds):
    process = world.start(*args)
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    process.send_signal(getattr(signal, name))
    process.communicate()
    return process.returncode != 0


def kill_at_step(world, args, name, step, exchange):
    return (
        "struck" in world.finish(world.start(*args, through=sabotage(name, step, exchange))).stderr
    )


def test_kills_leave_the_old_scope_or_the_new(world):
    chance, rounds, tally = random.Random(SEED), Rounds(world), Counter()
    started = time.monotonic()
    rounds.finish()
    duration = time.monotonic() - started
    while tally["kills"] < size(18, 1000):
        args, new = rounds.change(chance.choice(["update", "uninstall"]))
        name = chance.choice(["SIGKILL"] * 4 + ["SIGINT"])
        moment = chance.choice(["at a random time", "at a random step", "in the swap"])
        if moment == "at a random time":
            struck = kill_in_time(world, args, name, chance.uniform(0.05, 0.7) * duration)
        else:
            step = f"swap+{chance.randrange(4)}" if "swap" in moment else chance.randrange(150)
            struck = kill_at_step(world, args, name, step, exchange=chance.random() < 0.5)
        outcome = rounds.settle(new)
        if struck:
            tally.update(["kills", args[0], name, moment, f"left the {outcome} scope"])
        if chance.random() < 0.05:
            rounds.finish()
    assert_none_left(world)
    rounds.finish()
    report(f"0 mixed or lost states: {dict(sorted(tally.items()))}")


@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
def test_a_kill_at_each_step_of_a_swap_with_no_exchange(world, name):
    rounds, outcomes = Rounds(world), []
    for step in range(3):
        args, new = rounds.change("uninstall")
        assert kill_at_step(world, args, name, f"swap+{step}", exchange=False)
        outcomes.append(rounds.settle(new))

    rounds.finish()
    assert (outcomes[0], outcomes[-1]) == ("old", "new")


@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT", "SIGTERM"])
def test_a_kill_while_a_slow_server_sends(world, server, name):
    world.use(server)
    world.install("kept")
    server.faults[server.publish(program("slow"))] = 600.0
    process = world.start("install", "slow")
    server.faulted.wait(60)

    assert world.names() == ["kept"]  # a reader does not wait for the download
    process.send_signal(getattr(signal, name))
    result = world.finish(process)

    assert name != "SIGINT" or (result.code, result.stderr.strip()) == (130, "error: interrupted")
    assert_none_left(world)
    assert world.names() == ["kept"]
    server.faults.clear()
    world.rein("install", "slow").ok()
    assert os.listdir(world.scope) == ["npm"]


def test_pnpm_dying_changes_nothing(world):
    world.install("kept")
    source = world.repository("triage", program("triage"))
    script = f'#!/bin/sh\n{world.env["REIN_PNPM"]} "$@"\nkill -s KILL $$\n'
    dying = world.write("bin", {"pnpm": script}) / "pnpm"

    with world.unchanged():
        result = world.rein("install", source, "--as", "triage", env={"REIN_PNPM": dying})
        result.refused("pnpm was ended by signal 9")
