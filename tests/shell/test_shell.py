import json
import os
import pty
import select
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reinpm.base.errors import ReinError
from reinpm.shell.grammar import Line, parse
from tests.world import saying
from tests.world.in_process import function
from tests.world.machine import REIN
from tests.world.samples import DEPLOY, SHIPPING

SEEDED = settings(max_examples=200, derandomize=True, deadline=None, database=None)


def replies(world, *lines, flags=()):
    output = world.rein("shell", "--json", *flags, input="\n".join(lines) + "\n").ok().stdout
    return [json.loads(line) for line in output.splitlines()]


def results(world, *lines, flags=()):
    answers = replies(world, *lines, flags=flags)
    assert all(answer["ok"] for answer in answers), answers
    return [answer["result"] for answer in answers]


def test_kept_answers_take_a_loaded_program_to_its_end(world):
    world.write(world.scope, {"deploy/main.rein": DEPLOY})
    path = world.write("my programs/ship", {"main.rein": SHIPPING["ship/main.rein"]})
    loaded, verdict, first, *_, got, last, graphs, kept, status, tree, _ = results(
        world,
        'LOAD "../my programs/ship"',
        "compile ship",
        'run ship {"version": "1.4"}',
        "set main.ready yes",
        "set main.passed true",
        'set @deploy/main.region "eu"',
        "get main.ready",
        r'run ship "{\"version\": \"1.4\"}"',
        "show graphs",
        "show vars",
        "show status",
        'call tree { "name" : "ship" }',
        "q",
        "this line is never read",
    )
    assert loaded == {"name": "ship", "path": str(path)}
    assert verdict == {"verdict": "PASS", "findings": []}
    assert first == world.rein("step", path, "--input", "version=1.4", "--json").json
    assert (got, last["instruction"]) == ("yes", "Deploy to eu.")
    assert [(g["name"], g["scope"]) for g in graphs] == [("ship", "loaded"), ("deploy", "project")]
    assert kept == {"main.ready": "yes", "main.passed": "true", "@deploy/main.region": "eu"}
    assert (status["loaded"], status["vars"]) == (["ship"], 3)
    assert tree["calls"][0]["name"] == "deploy"


def test_the_answers_of_one_program_do_not_stop_another(world):
    world.write(world.scope, SHIPPING)
    lines = ["set main.ready yes", "set main.region us", "run deploy", "unset main.ready"]
    *_, step, _, again = results(world, *lines, "run deploy")
    assert (step["instruction"], step["unused"]) == ("Deploy to us.", ["main.ready"])
    assert "unused" not in again


def test_a_struct_is_answered_with_plain_json(world):
    head = "interface Plan {\n  /** Who? */\n  owner: string;\n}\n\n"
    body = "/** Plan? */\nconst plan: Plan = await request(`Plan.`);\nreturn `Tell ${plan.owner}.`;"
    world.write(world.scope, {"plan/main.rein": function(body, head=head)})
    _, step = results(world, 'set main.plan {"owner": "the team"}', "run plan")
    assert step["instruction"] == "Tell the team."


def test_each_bad_line_gets_one_error_and_the_shell_goes_on(world):
    world.write(world.scope, {"ship/main.rein": SHIPPING["ship/main.rein"]})
    world.write(world.scope, {"eu/main.rein": DEPLOY})
    bad = {
        "lod x": "did you mean `load`",
        "load": "needs PATH",
        "load nowhere": "no folder or .rein file",
        "load .": "not a Rein program",
        'set key "open': "quotes",
        "set key two words": "does not take `words`",
        "get nothing": "`nothing` is not set",
        "show all": "cannot show `all`",
        "run ship {oops": "not valid JSON",
        "run ship [1]": "not a JSON object",
        "run ship " + "[" * 100_000: "not valid JSON",
        'run ship {"version": "1"}': "1 program is missing",
        'run eu {"x": "\\ud800"}': "has no input `x`",
        "compile shop": "did you mean `ship`",
        "call lst {}": "did you mean `list`",
        "call run {}": "write `run NAME INPUTS`",
        'call show {"name": 7}': "must be a string",
        'call step {"name": "eu", "answers": {"main.region": "moon"}}': "`eu` or `us`",
        "\x00\x1b[2J": "is not a verb",
    }
    *errors, blank, helped = replies(world, *bad, "", "?")
    for error, named in zip(errors, bad.values(), strict=True):
        assert error["ok"] is False
        assert named in error["error"]
    assert blank == {"ok": True, "result": None}
    assert "load PATH" in helped["result"]


@pytest.mark.parametrize(
    ("denied", "lines"),
    [
        ("load", ["load rein/deploy", "run ./rein/deploy", 'call show {"name": "rein/deploy"}']),
        ("compile", ["compile deploy"]),
        ("check", ["compile deploy", "call check"]),
        ("run", ["run deploy"]),
        ("step", ["run deploy", 'call step {"name": "deploy"}']),
    ],
)
def test_no_verb_gets_around_a_denied_capability(world, denied, lines):
    world.write(world.scope, SHIPPING)
    flags = ["--allow", denied, "--deny", denied]
    *errors, status = replies(world, *lines, "show status", flags=flags)
    assert all(f"--deny {denied}" in error["error"] for error in errors)
    assert denied in status["result"]["denied"]


def test_a_loaded_program_is_read_afresh_and_says_what_it_shadows(world):
    world.write(world.scope, {"hello/main.rein": saying("Visible.")})
    world.write("hello", {"main.rein": saying("Before.")})
    process = world.start("shell", "--json")

    def result(line):
        print(line, file=process.stdin, flush=True)
        return json.loads(process.stdout.readline())["result"]

    assert result("load ../hello")["shadows"] == str(world.scope / "hello")
    assert result("run hello")["instruction"] == "Before."
    world.write("hello", {"main.rein": saying("After.")})
    assert result("run hello")["instruction"] == "After."
    world.finish(process).ok()


def test_without_json_results_are_text_and_errors_go_to_stderr(world):
    world.write(world.scope, SHIPPING)
    lines = "compile deploy\nnope\nrun deploy\nset main.region eu\nrun deploy\nshow vars\nexit\n"
    result = world.rein("shell", input=lines).ok()
    assert result.stdout.splitlines() == [
        "PASS",
        'question: main.region: "eu" | "us" - Where to?',
        "trace: main",
        "Deploy to eu.",
        "trace: main",
        "main.region  eu",
    ]
    assert result.stderr.startswith("error: `nope` is not a verb\n")


def test_a_terminal_completes_words_and_remembers_lines(world):
    world.write(world.scope, SHIPPING)

    def converse(*exchanges):
        ours, theirs = pty.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        env = world.env | {"TERM": "xterm"}
        process = subprocess.Popen([REIN, "shell"], cwd=world.project, env=env, **streams)
        try:
            for keys, awaited in [("", ""), *exchanges]:
                os.write(ours, keys.encode())
                screen = b""
                while b"rein> " not in screen.partition(awaited.encode() or b"Tab")[2]:
                    assert select.select([ours], [], [], 60)[0], screen
                    screen += os.read(ours, 4096)
            os.write(ours, b"quit\n")
            assert process.wait(60) == 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)

    converse(("ru\tdep\t\n", "Where to?"), ("se\t\te\t\nrun deploy\n", "trace"))
    history = world.home / ".local/state/rein/shell/history"
    assert "set main.region eu" in history.read_text().replace("\\040", " ")
    assert history.stat().st_mode & 0o777 == 0o600
    converse(("\x1b[A\x1b[A\n", "Where to?"))


@SEEDED
@given(st.text(), st.text())
def test_any_word_survives_quoting(key, value):
    quoted = ('"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"' for word in (key, value))
    assert parse(" ".join(["set", *quoted])) == Line("set", (key, value))


@SEEDED
@given(st.sampled_from(["set", "run", "call", "q", '"']), st.text(' "\\{}[]a1:\t'))
def test_any_line_is_parsed_or_refused_with_a_hint(verb, rest):
    try:
        assert parse(f"{verb} {rest}").verb in ("set", "run", "call", "quit")
    except ReinError as error:
        assert error.hint


def test_a_hint_says_what_to_type_in_the_shell(world):
    world.write(world.scope, SHIPPING)
    lines = "run ship", 'run ship {"ready": "yes"}', 'call step {"name": "ship"}'
    assert [reply["error"].partition("hint: ")[2] for reply in replies(world, *lines)] == [
        'give each with `run PROGRAM {"NAME": "VALUE"}`',
        "that is a question: `set main.ready <value>`",
        'give each with `"inputs": {"NAME": "VALUE"}`',
    ]
