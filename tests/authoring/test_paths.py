"""`rein test` against brute force, and its recorded cases against flipped conditions."""

import random
import shlex

import pytest

from reinpm.api import Context
from reinpm.api.operations.test import test as run_tests
from reinpm.authoring.testing.cases import Case
from reinpm.authoring.testing.judging import Judge
from reinpm.authoring.testing.paths import Paths
from reinpm.language.keys import parts_of
from tests.language.flips import flips, steps_differ
from tests.language.generated import generate
from tests.world.in_process import possible_answers, runnable
from tests.world.programs import chain, write

INPUTS = {"topic": "T"}
MOST_ANSWERS, MOST_STEPS = 7, 120


def spaced(text):
    return " ".join(text.split())


def texts_of(step):
    """What the agent reads, less the line that the stepper adds to an awaited text."""
    instruction = step.get("instruction", "").partition("\n\nThen answer `")[0]
    return [spaced(instruction), spaced(step.get("response", step).get("description", ""))]


def all_paths(program):
    """Each path as its steps, by the real stepper; None if there are too many to list."""
    paths, waiting = [], [[program.step(INPUTS, {})]]
    for count, path in enumerate(waiting):
        last = path[-1]
        if count > MOST_STEPS or last["kind"] == "error":
            return None
        if last["kind"] == "done" or len(path) > MOST_ANSWERS:
            paths.append(path)
            continue
        for value in possible_answers(last.get("response", last)):
            waiting.append([*path, program.step(INPUTS, {**last["answers"], last["key"]: value})])
    return paths


def shortest_failures(case, paths):
    """For each of its claims that fails, in order, the fewest answers that show it."""

    def agrees(step):
        return all(step["answers"].get(key, value) == value for key, value in case.answers.items())

    def holds(phrase, steps):
        return any(phrase in text for step in steps for text in texts_of(step))

    ended = [path for path in paths if path[-1]["kind"] == "done" and agrees(path[-1])]
    judged = [path for path in ended if case.answers.keys() <= path[-1]["answers"].keys()]
    showing = [
        *([s for p in paths for s in p if agrees(s) and holds(n, [s])] for n in case.never),
        *([path[-1] for path in judged if not holds(phrase, path)] for phrase in case.says),
        [path[-1] for path in judged if case.ends not in (None, texts_of(path[-1])[0])],
    ]
    return [min(len(step["answers"]) for step in steps) for steps in showing if steps], judged


def random_case(chance, paths):
    answers = {}
    for path in chance.choices(paths, k=chance.choice([1, 1, 2])):
        answers |= {k: v for k, v in path[-1]["answers"].items() if chance.random() < 0.6}
    source = path if chance.random() < 0.6 else chance.choice(paths)
    phrase = chance.choice([text for step in source for text in texts_of(step) if text])
    claim = chance.choice([{"says": (phrase,)}, {"never": (phrase,)}, {"ends": phrase}])
    return Case("c", inputs=INPUTS, answers=answers, **claim)


def test_it_agrees_with_brute_force(tmp_path, seeds):
    seen = {}
    for seed in seeds(150):
        program = runnable(tmp_path / str(seed), generate(seed, "at"))
        if (paths := all_paths(program)) is None:
            continue
        is_finite = all(path[-1]["kind"] == "done" for path in paths)
        chance, judge = random.Random(seed), Judge(program.entry)
        for _ in range(12):
            case = random_case(chance, paths)
            outcome = judge.judge(case)
            lengths, judged = shortest_failures(case, paths)
            if is_finite:
                assert (outcome.result == "passed") == bool(judged and not lengths), (seed, case)
            if lengths:
                assert outcome.result == "failed", (seed, case)
                example = outcome.example
                assert len(example.answers) == lengths[0], (seed, case)
                step = program.step(example.inputs, example.answers)
                if case.never:
                    assert any(case.never[0] in text for text in texts_of(step)), (seed, case)
                else:
                    assert step["kind"] == "done", (seed, case)
            is_deep = any(len(parts_of(key)) > 1 or "#" in key for key in case.answers)
            seen[is_finite, is_deep, outcome.result] = True
    assert len(seen) == 8  # each mix of the three was tried


def test_recorded_cases_pass_cover_and_catch_each_flip(tmp_path, seeds):
    caught = 0
    for seed in *seeds(60), 228, 311:  # in those two, only one of several tags shows a flip
        files = generate(seed, "at")
        program = runnable(tmp_path / str(seed), files)
        paths = Paths(program.entry, {}, {}, {}, blind=True)
        if len(paths.soonest_endings) < len(paths.states) or len(paths.states) > (
            6 if seed < 60 else 12
        ):
            continue  # some branch never ends, or it would take long
        folder = tmp_path / str(seed) / "p"
        assert run_tests(Context(folder), record=True, cover=True).ok, seed
        for name, flipped in flips(files):
            other = runnable(tmp_path / str(seed), {**files, name: flipped})
            if run_tests(Context(folder)).ok:
                assert not steps_differ(program, other, INPUTS, 100), (seed, flipped)
            else:
                caught += 1
    assert caught > len(seeds(60)) // 2


@pytest.mark.parametrize("length", [60, 200])
def test_a_chain_of_astronomically_many_paths_is_proved(tmp_path, length):
    last = f'"step_{length - 1}.ok"'
    cases = f"""
        [[case]]
        name = "ends"
        says = ["Is part 30 ready?"]
        never = ["Merge"]
        ends = "Finish <task>."
        [[case]]
        name = "mends"
        answers = {{ {last} = false }}
        never = ["Mend part {length - 1} "]
    """
    folder = write(tmp_path, chain(length) | {"main.test.toml": cases})
    tested = run_tests(Context(folder), record=True, cover=True)
    assert [outcome.result for outcome in tested.outcomes] == ["passed", "failed", *["passed"] * 2]
    assert tested.uncovered == []
    words = shlex.split(tested.failures[0].example.command(None))
    assert words.count("--answer") == length
