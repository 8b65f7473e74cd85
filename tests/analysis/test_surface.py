"""The public surface of a program, and which changes to it are breaks."""

import random

import pytest

from reinpm.analysis.surface import breaks, changes, surface_of
from reinpm.analysis.workspace import without_scopes
from reinpm.language.keys import Keys
from scopes.catalog import program_at
from tests.world import calling, saying, write


def function(body="return `Done.`;", name="main", **parameters):
    fields = "".join(f"  /** Say. */\n  {key}: {type};\n" for key, type in parameters.items())
    struct = f"interface Input {{\n{fields}}}\n" if parameters else ""
    braces = f"{{ {', '.join(parameters)} }}: Input" if parameters else ""
    return f"{struct}/** Work. */\nexport default async function {name}({braces}) {{\n{body}\n}}\n"


def asks(name, type="boolean", work="request(`Look.`)"):
    return f"/** Say. */\nconst {name}: {type} = await {work};\n"


def asking(name, type="boolean", work="request(`Look.`)", then="`Done.`"):
    return function(f"{asks(name, type, work)}return {then};")


def struct(fields):
    return f"/** A note. */\nexport default interface Note {{ {fields} }}\n"


def surface(folder, files):
    files = {f"{name}.rein": text for name, text in {"main": saying("Hi."), **files}.items()}
    return surface_of(without_scopes(), program_at(str(write(folder, files))))


AB, ABC = '"a" | "b"', '"a" | "b" | "c"'
ASKS_OK = asking("ok")
RETRY = function(asks("ok") + "if (ok) { return `Done.`; }\nreturn @./main;")

BREAKS = {
    "has a new input `pr`": ({}, {"main": asking("ok").replace("()", "(/** P. */ pr: string)", 1)}),
    "has a new question `urgent`": ({}, {"main": function(urgent="boolean")}),
    "lost the question `kind`": ({"main": function(kind=AB)}, {}),
    "no longer takes `c`": ({"main": function(kind=ABC)}, {"main": function(kind=AB)}),
    'was boolean, and is "a" | "b"': ({"main": ASKS_OK}, {"main": asking("ok", AB)}),
    "was string, and is uri": ({"cite": function(to="string")}, {"cite": function(to="URI")}),
    "imports name it `main`": ({}, {"main": function(name="start")}),
    "function `fix` is gone": ({"fix": saying("Fix.")}, {"ci/fix": saying("Fix.")}),
    "was a template, and is a flow": (
        {"cite": function(to="string")},
        {"cite": function("return @./main;", to="string")},
    ),
    "key `ci/fix.ok` is gone": (
        {"main": calling("./ci/fix"), "ci/fix": ASKS_OK},
        {"main": calling("./ci/mend"), "ci/mend": ASKS_OK},
    ),
    "key `fix.ok` is gone": ({"main": calling("./fix"), "fix": ASKS_OK}, {"fix": ASKS_OK}),
    "key `aside.ok` is gone": ({"aside": ASKS_OK}, {"aside": saying("Hi.")}),
    "key `main.plan>a/b.ok` is gone": (
        {"main": asking("plan", work="@./a/b"), "a/b": ASKS_OK},
        {"main": asking("plan")},
    ),
    "key `main#2.ok` is gone": ({"main": RETRY}, {"main": ASKS_OK}),
    "`main.ok` is gone": ({"main": asking("ok", then="@peer")}, {"main": calling("peer")}),
    "key `main.note` has a new field `b`": (
        {"main": asking("note", "@./a/note"), "a/note.struct": struct("a: string")},
        {"main": asking("note", "@./a/note"), "a/note.struct": struct("a: string; b: string")},
    ),
    "struct `note` also takes `c`": (
        {"note.struct": struct(f"kind: {AB}")},
        {"note.struct": struct(f"kind: {ABC}")},
    ),
    "also takes `c`": ({"main": function(kind=AB)}, {"main": function(kind=ABC)}),
    "was uri, and is string": ({"cite": function(to="URI")}, {"cite": function(to="string")}),
}

COMPATIBLE = {
    "function `fix` is new": ({}, {"fix": saying("Fix.")}),
    "key `main.ok` is new": ({}, {"main": ASKS_OK}),
}

SAME = {
    "a text": ({}, {"main": saying("Other.")}),
    "the order of members": ({"main": function(kind=AB)}, {"main": function(kind='"b" | "a"')}),
    "a private file that no run reaches": ({"a/b": ASKS_OK}, {}),
    "a file that does not parse": ({"main": ASKS_OK}, {"main": "export default {"}),
    "a file behind one that does not parse": (
        {"main": calling("./a/b"), "a/b": calling("./c"), "a/c": ASKS_OK},
        {"main": calling("./a/b"), "a/b": "{", "a/c": ASKS_OK},
    ),
}


@pytest.mark.parametrize("told", BREAKS)
def test_a_break_is_named(tmp_path, told):
    old, new = (surface(tmp_path / str(n), files) for n, files in enumerate(BREAKS[told]))
    assert any(told in each for each in breaks(old, new)), changes(old, new)


@pytest.mark.parametrize("told", COMPATIBLE)
def test_an_addition_is_told_and_breaks_nothing(tmp_path, told):
    old, new = (surface(tmp_path / str(n), files) for n, files in enumerate(COMPATIBLE[told]))
    assert any(told in change.text for change in changes(old, new))
    assert breaks(old, new) == []


@pytest.mark.parametrize("what", SAME)
def test_it_is_no_change(tmp_path, what):
    old, new = (surface(tmp_path / str(n), files) for n, files in enumerate(SAME[what]))
    assert changes(old, new) == []


def test_what_a_fault_hides_is_unknown(tmp_path):
    found = surface(tmp_path, {"main": calling("absent"), "torn": "export"})
    assert found.functions["torn"]["kind"] == "unknown"
    assert found.levels[1]["unknown"] == ["@absent", "torn"]


def random_program(dice):
    names = ["main", "a/b", "a/c"]

    def target(name):
        return ("@./" if name == "main" else "@../") + dice.choice(names)

    return {
        name: asking(
            dice.choice("xy"),
            work=dice.choice(["request(`Look.`)", target(name)]),
            then=dice.choice(["`Done.`", target(name)]),
        )
        for name in names
    }


def accepted_keys(folder):
    """The keys that the stepper takes, up to four awaits deep."""
    keys = Keys(without_scopes().gate.examine(program_at(str(folder))).entry)
    ends = [f"{f}{n}.{a}" for f in ("main", "a/b", "a/c") for n in ("", "#2") for a in "xy"]
    found, prefixes = set(), [""]
    for _ in range(5):
        level = [p + end for p in prefixes for end in ends if keys.fields(p + end)]
        found.update(level)
        prefixes = [f"{key}>" for key in level]
    return found


@pytest.mark.parametrize("seed", range(60))
def test_there_is_a_break_exactly_when_the_stepper_refuses_an_old_key(tmp_path, seed):
    dice = random.Random(seed)
    files = random_program(dice)
    name = dice.choice(list(files))
    old = surface(tmp_path / "old", files)
    new = surface(tmp_path / "new", files | {name: random_program(dice)[name]})
    lost = accepted_keys(tmp_path / "old") - accepted_keys(tmp_path / "new")
    assert bool(breaks(old, new)) == bool(lost)
    assert set(old.levels[0]["keys"]) == {
        key for key in accepted_keys(tmp_path / "old") if ">" not in key
    }
