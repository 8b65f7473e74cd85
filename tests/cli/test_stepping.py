"""`step`, `run`, `eval` and `describe`, as a user or an agent calls them."""

import json

import pytest

from tests.world import calling, saying
from tests.world.samples import SHIPPING

RELEASE = ("release", "--input", "version=2.0.0")


def test_step_prints_a_question_a_hint_and_the_trace(examples):
    digest = examples.rein("step", *RELEASE, "--json").json["digest"]
    assert examples.rein("step", *RELEASE)[:2] == (
        2,
        "question: main.green: boolean - Does the test suite pass on the default branch?\n"
        f"hint: run it again with --answer main.green=<value> --expect {digest}\n"
        "trace: main\n",
    )


def test_step_names_the_folder_of_a_program_that_ships_scripts(examples):
    result = examples.rein("step", *RELEASE, "--answer", "main.green=yes")
    assert "--answer 'write_notes.notes>@changelog/main.exists'=<value>" in result.stdout
    assert f"program folder: {examples.env['REIN_SYSTEM_DIRS']}/changelog\n" in result.stdout


def test_a_json_step_is_one_compact_line(examples):
    result = examples.rein("step", "flaky-test", "--input", "test=t=1", "--json")
    assert result.code == 3
    assert result.stdout.startswith('{"version":1,"kind":"request","key":"main.failed",')
    assert (result.stdout.count("\n"), result.json["instruction"]) == (1, "Run t=1 50 times.")


def test_a_request_can_come_on_stdin(examples):
    request = {"flow": "release", "inputs": {"version": "1"}, "answers": {"main.green": False}}
    result = examples.rein("step", "--stdin", input=json.dumps(request)).ok()
    assert result.json["instruction"].startswith("Do not release 1.")


@pytest.mark.parametrize(
    ("args", "request_text", "cause"),
    [
        (["relase", "--json"], "", "did you mean `release`"),
        (["release", "--json", "--nope"], "", "--nope"),
        (["release", "--json", "--answer", "x"], "", "has no value"),
        (["release", "--json", "--flow", "release"], "", "given twice"),
        (["release", "--json", "--entry", "../x"], "", "not the name of a function"),
        (["release", "--json", "--entry", "gone"], "", "has no function `gone`"),
        (["--json"], "", "is not a Rein program"),
        (["release", "--stdin", "--input", "a=b"], "{}", "does not go with"),
        (["release", "--stdin"], "{", "not valid JSON"),
        (["release", "--stdin"], '{"version": 2}', "protocol version 2"),
        (["release", "--stdin"], '{"answers": []}', "is not an object"),
        (["release", "--stdin"], '{"answer": {}}', "unknown field `answer`"),
    ],
)
def test_every_failure_is_an_error_step_with_exit_1(examples, args, request_text, cause):
    result = examples.rein("step", *args, input=request_text)
    assert (result.code, result.json["kind"]) == (1, "error")
    assert cause in result.json["message"]


def test_two_one_file_programs_share_a_folder(world):
    world.write("project", {"a.rein": calling("./b"), "b.rein": saying("B."), "c.rein": "{"})
    assert world.says("a.rein") == world.says("./b.rein") == "B."
    assert world.rein("check", "a.rein").stdout == "PASS\n"


def test_run_asks_again_after_a_bad_answer(examples):
    result = examples.rein("run", *RELEASE, input="maybe\nyes\r\nno\nfixes\n").ok()
    assert result.stdout.count("question: main.green") == 2
    assert 'not "maybe"' in result.stderr
    assert "tag the commit v2.0.0" in result.stdout


def test_run_speaks_json_lines_and_exits_by_the_waiting_step(examples):
    lines = ['{"value": true, "key": "other"}', "[", '{"value": true}', '{"value": "time"}']
    result = examples.rein("run", "flaky-test", "--input=test=t", "--json", input="\n".join(lines))
    steps = [json.loads(line) for line in result.stdout.splitlines()]
    assert [step["kind"] for step in steps[:5]] == ["request", "error"] * 2 + ["request"]
    assert (result.code, steps[-1]["key"]) == (3, "main#2.failed")


def test_describe_gives_every_parameter(examples):
    described = examples.rein("describe", "--flow", "triage").ok().json
    assert [(each["name"], each["type"], each.get("options")) for each in described["inputs"]] == [
        ("link", "uri", None),
        ("impact", "union", ["loses data", "blocks work", "annoys"]),
        ("has_steps", "boolean", None),
    ]


@pytest.mark.parametrize(
    ("args", "code", "expected"),
    [
        ([], 2, {"kind": "need_input"}),
        (["--set=green=no", "--set=version=1"], 0, {"kind": "text"}),
        (["--set=green=yes", "--set=version=1"], 0, {"kind": "ref", "function": "write_notes"}),
        (["write_notes", "--set=version=1"], 3, {"kind": "request", "function": "@changelog/main"}),
        (["write_notes/tag_command", "--set=version=1"], 0, {"kind": "text"}),
        (["--set=colour=red"], 1, {"kind": "error", "key": "colour"}),
    ],
)
def test_eval_runs_one_function(examples, args, code, expected):
    result = examples.rein("eval", "--flow", "release", "--json", *args)
    assert result.code == examples.rein("eval", "--flow", "release", *args).code == code
    assert expected.items() <= result.json.items()


@pytest.mark.parametrize("number", ["1e999", "NaN"])
def test_a_number_that_json_cannot_spell_is_not_echoed(examples, number):
    result = examples.rein("step", "release", "--stdin", input=f'{{"answers":{{"a":{number}}}}}')
    assert result.refused("not a finite number").json["answers"] == {}


def test_a_hint_names_only_flags_that_the_command_has(world):
    world.write(world.scope, SHIPPING)
    world.rein("step", "ship", "--input", "ready=yes").refused("`--answer main.ready=<value>`")
    world.rein("run", "ship", "--input", "ready=yes").refused("the run asks it")
    world.rein("run", "ship").refused("`--input NAME=VALUE`")
