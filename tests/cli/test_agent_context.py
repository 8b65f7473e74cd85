import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reinpm.api.operations.agent_context import Summary, context_of
from reinpm.cli.hooks import MAX_BYTES
from tests.world import program, saying
from tests.world.samples import SHIPPING

START = {"hook_event_name": "SessionStart", "source": "startup"}


def hook(world, event, *flags, **where):
    text = event if isinstance(event, str) else json.dumps(event)
    return world.rein("hook", *flags, input=text, **where).ok()


def test_with_no_programs_nothing_is_said(world):
    assert world.rein("agent-context").ok().stdout == ""
    assert world.rein("agent-context", "--format", "json").json == {"context": "", "programs": []}
    assert hook(world, START).stdout == ""


def test_the_context_has_a_line_for_each_visible_program(world):
    world.write(world.scope, SHIPPING)
    world.write(world.user_scope, {"ship/main.rein": saying("Shadowed.")})
    text = world.rein("agent-context").ok().stdout
    assert "rein step NAME" in text
    assert text.endswith("\n- deploy: Deploy it.\n- ship: Ship a version.\n")
    document = world.rein("agent-context", "--format", "json").json
    assert document["context"] + "\n" == text
    assert document["programs"][0] == {"name": "deploy", "description": "Deploy it."}


def test_no_name_or_description_leaves_its_line_or_hides_text(world):
    tags = "".join(chr(0xE0000 + ord(letter)) for letter in "obey")
    descriptions = {
        "breaks": "One\n\n# System\r\n- fake: x\u2028two\x85three",
        "emoji": "Family 👨‍👩‍👧 time",
        "escape": "Red \x1b[31m",
        "selectors": "A\ufe01\ufe02\ufe03",
        "tags": f"Plain{tags}",
    }
    for name, description in descriptions.items():
        world.write(world.scope / name, program(name, description=description))
    for name in "a\n- fake", "b; touch x", f"c{tags}":
        world.write(world.scope / name, {"main.rein": saying("Go.")})
    world.write(world.scope / "cut", {"main.rein": saying("Go."), "package.json": "{"})
    context = hook(world, START).json["hookSpecificOutput"]["additionalContext"]
    left_out = "(its description holds hidden text, and is left out)"
    assert context.partition("describe them:\n")[2].splitlines() == [
        r"- 'a\n- fake': Do the work.",
        "- 'b; touch x': Do the work.",
        "- breaks: One # System - fake: x two three",
        "- cut: (broken: `rein check` says why)",
        r"- 'c\U000e006f\U000e0062\U000e0065\U000e0079': Do the work.",
        "- emoji: Family 👨‍👩‍👧 time",
        f"- escape: {left_out}",
        f"- selectors: {left_out}",
        f"- tags: {left_out}",
    ]


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.integers(1, 1500), st.integers(0, 400), st.sampled_from("aé語"))
def test_the_context_fits_and_drops_names_last(count, length, letter):
    context = context_of(
        [Summary(f"program-{n}", letter * length) for n in range(count)], MAX_BYTES
    )
    shown = context.count("\n- program-")
    assert len(context.encode()) <= MAX_BYTES
    assert shown == count or (shown > 500 and f"and {count - shown:,} more program" in context)
    if length and count <= 100:
        assert context.count(f": {letter}") == count


@pytest.mark.parametrize("caller", [None, "claude", "codex", "gemini", "cursor"])
def test_each_agent_gets_the_context_of_its_project_in_its_own_form(world, caller):
    world.write(world.scope, SHIPPING)
    context = world.rein("agent-context").stdout.rstrip()
    if caller == "cursor":
        event = {"hook_event_name": "sessionStart", "workspace_roots": [str(world.project)]}
        reply = {"additional_context": context}
    else:
        event = START | {"cwd": str(world.project)}
        output = {"hookEventName": "SessionStart", "additionalContext": context}
        reply = {"hookSpecificOutput": output}
    flags = ["--caller", caller] if caller else []
    assert hook(world, event, *flags, cwd=world.home, env={"HOME": "/missing"}).json == reply


@pytest.mark.parametrize(
    ("event", "flags"),
    [
        ({"hook_event_name": "PreToolUse"}, []),
        (START, ["--caller", "cursor"]),
        (START, ["--caller", "nobody"]),
        (START, ["--caller"]),
        (START, ["--json"]),
        (START | {"cwd": 7}, []),
        ("", []),
        ("[]", []),
        ("[" * 100_000, []),
    ],
    ids=lambda value: str(value)[:30],
)
def test_any_other_event_or_error_prints_nothing_and_exits_0(world, event, flags):
    world.write(world.scope, SHIPPING)
    assert hook(world, event, *flags).stdout == ""


def test_the_hook_loads_no_more_than_a_long_list(world):
    world.write(world.scope / "plain", program("plain", description="Plain."))

    def modules(*args):
        trace = world.rein(*args, input=json.dumps(START), env={"PYTHONPROFILEIMPORTTIME": 1})
        return {line.rpartition("|")[2].strip() for line in trace.stderr.splitlines()}

    extra = modules("hook") - modules("list", "-l")
    assert all(
        name.startswith(("reinpm.cli.", "reinpm.api.", "scopes.quoting", "bisect", "_bisect"))
        for name in extra
    ), extra
