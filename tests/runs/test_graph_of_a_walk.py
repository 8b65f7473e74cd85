"""The path of a run, or of given answers, on the graph."""

import random
from itertools import pairwise

import pytest

from reinpm import api
from reinpm.api.operations.graph import graph
from reinpm.language import stepper
from reinpm.language.graph import Walked, decisions
from tests.language.generated import INPUTS, generate
from tests.world.in_process import function, possible_answers, runnable
from tests.world.samples import VERSION


def path_of(drawn):
    labels = {node["id"]: node["label"] for node in drawn["nodes"]}
    return [labels[node] for node in drawn["path"]]


def taken(drawn):
    return [edge.get("label") for edge in drawn["edges"] if edge.get("taken")]


def test_a_run_and_the_same_answers_give_one_graph(here, world):
    run = api.start(here, "ship", inputs=VERSION).run
    api.answer(here, run, True)
    drawn = api.as_json(graph(here, run=run, format="json"))
    assert path_of(drawn) == ["main", "Is it ready?", "Test ${version}."]
    assert drawn["current"] == {"node": drawn["path"][-1], "kind": "request", "key": "main.passed"}
    assert taken(drawn) == [None, "yes"]
    assert drawn == world.rein("graph", "ship", "--answer=main.ready=yes", "--format=json").json
    assert f"class {drawn['path'][-1]} current" in graph(here, run=run).text
    assert graph(here, run=run, format="dot").text.count("penwidth") == 5
    api.answer(here, run, True)
    assert path_of(api.as_json(graph(here, run=run, format="json", refs=True))) == [
        "main",
        "@deploy",
    ]
    assert "path" not in api.as_json(graph(here, "ship", format="json"))


def test_only_the_case_that_was_taken_is_marked_and_an_await_is_walked_through(here, world):
    cases = 'switch (c) { case "a": case "b": return `One.`; case "c": return `Two.`; }'
    main = (
        "/** Done? */\nconst x: boolean = await @./pick;\nif (x) { return `End.`; }\nreturn `No.`;"
    )
    pick = function(cases, '/** C? */ c: "a" | "b" | "c"', name="pick")
    world.write(world.scope / "p", {"main.rein": function(main), "pick.rein": pick})
    answers = {"main.x>pick.c": "b", "main.x": True}
    drawn = api.as_json(graph(here, "p", answers=answers, format="json"))
    assert path_of(drawn) == ["main", "Done?", "pick", "C?", "One.", "Done?", "End."]
    assert sorted(filter(None, taken(drawn))) == ["b", "yes"]
    assert path_of(api.as_json(graph(here, "p", entry="pick", format="json"))) == ["pick", "C?"]
    with pytest.raises(api.ReinError, match="never asks"):
        graph(here, "p", answers={"main.y": True})


@pytest.mark.parametrize("seed", range(20))
def test_a_path_follows_taken_edges_but_where_an_await_returns(tmp_path, seed):
    program, chance, answers = runnable(tmp_path, generate(seed, "at")), random.Random(seed), {}
    while len(answers) < 8 and (step := program.launched.step(INPUTS, answers)).kind != "error":
        drawn = decisions(
            program.entry, Walked(stepper.trail(program.entry, INPUTS, answers), step)
        )
        kinds = {node.id: node.kind for node in drawn.nodes}
        edges = {(edge.source, edge.target) for edge in drawn.edges if edge.taken}
        for a, b in pairwise(drawn.path):
            assert (a, b) in edges or kinds[b] == "request" or kinds[a] == "program"
        if step.kind == "done":
            assert kinds[drawn.current.node] in ("done", "program")
            break
        answers[step.key] = chance.choice(possible_answers(step.asked))
    assert step.kind != "error" or step.error.code == "limit-exceeded"
