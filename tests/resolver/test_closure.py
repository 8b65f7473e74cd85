"""The closure against a plain search, on seeded random catalogs."""

import random

from reinpm.analysis.dependencies import why
from tests.world.in_process import function, scope_with


def calling_all(targets):
    awaits = [f"/** Ok? */ const a{n}: boolean = await @{t};\n" for n, t in enumerate(targets)]
    return function("".join(awaits) + "return `Go.`;")


def random_catalog(seed, folder):
    """Eight names, some not installed. Each program has an entry and one other function."""
    chance = random.Random(seed)
    names = [f"p{number}" for number in range(8)]
    functions = [f"{name}/{file}" for name in names for file in ("main", "side")]
    present = [name for name in names if chance.random() < 0.85]
    calls = {
        each: chance.sample(functions, chance.randint(0, 2))
        for each in functions
        if each.split("/")[0] in present
    }
    files = {f"programs/{each}.rein": calling_all(targets) for each, targets in calls.items()}
    return scope_with(folder, files)[0], present, calls


def distances(calls, start):
    """How many programs away each reachable function is."""
    found = {start: 0}
    for _ in calls:
        for caller in [each for each in found if each in calls]:
            for target in calls[caller]:
                distance = found[caller] + (target.split("/")[0] != caller.split("/")[0])
                found[target] = min(distance, found.get(target, distance))
    return found


def test_a_program_is_refused_for_just_the_missing_programs_that_it_can_reach(tmp_path):
    for seed in range(60):
        workspace, present, calls = random_catalog(seed, tmp_path / str(seed))
        for examination in workspace.gate.examine_all(workspace.catalog.visible()):
            reached = distances(calls, f"{examination.program.name}/main")
            expected = {each.split("/")[0] for each in reached} - set(present)
            assert {failure.fault.subject for failure in examination.failures} == expected, seed


def test_why_gives_a_shortest_chain_from_each_program_that_reaches_a_name(tmp_path):
    for seed in range(60):
        workspace, present, calls = random_catalog(seed, tmp_path / str(seed))
        name, expected = present[0], {}
        for start in present[1:]:
            reached = distances(calls, f"{start}/main")
            if found := [far for each, far in reached.items() if each.startswith(f"{name}/")]:
                expected[start] = min(found) + 1
        assert {c.names[0]: len(c.names) for c in why(workspace, name)} == expected, seed
