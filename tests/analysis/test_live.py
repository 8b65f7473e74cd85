"""A program that is kept between edits finds what a fresh check finds."""

import random

import pytest

from reinpm.analysis.live import LiveProgram
from reinpm.analysis.workspace import Workspace
from reinpm.language.tokens import tokenize
from scopes.catalog import catalog_from
from scopes.files import read_text
from tests.language.generated import generate
from tests.world import calling, program, saying, write

WORDS = ["@other", "@./main", "@./gone", "@mine", "@./note", "topic", "colour", "string", "}", ""]


@pytest.fixture(autouse=True)
def no_other_scopes(tmp_path, monkeypatch):
    monkeypatch.setenv("REIN_HOME", str(tmp_path / "user"))
    monkeypatch.setenv("REIN_SYSTEM_DIRS", "")


def fresh(live):
    workspace = Workspace(catalog_from(live.copy.place), live.unsaved)
    return workspace.check([workspace.program_of(live.file)]).findings


@pytest.mark.parametrize("seed", range(6))
def test_after_any_run_of_edits_the_findings_are_those_of_a_fresh_check(tmp_path, seed):
    chance, scope = random.Random(seed), tmp_path.resolve() / "rein"
    manifest = {"name": "mine", "dependencies": {"mine": "1"}, "peerDependencies": {"other": "*"}}
    mine = generate(seed, chance.choice(["at", "import"])) | {"package.json": manifest}
    mine["main.rein"] = mine["main.rein"].replace("return ", "return @other(topic=topic); ", 1)
    write(scope / "mine", mine)
    write(scope / "other", generate(seed + 100, "at"))
    paths = sorted(map(str, scope.rglob("*.rein")))
    live, seen = LiveProgram(f"{scope}/mine/main.rein", {}), set()
    for _ in range(40):
        path = chance.choice([*paths, *live.unsaved])
        text = live.unsaved.get(path) or read_text(path)
        _, starts, ends = tokenize(text)
        at = chance.randrange(len(starts))
        edited = text[: starts[at]] + chance.choice(WORDS) + text[ends[at] :]
        live.edit(path, None if path in live.unsaved and chance.random() < 0.7 else edited)
        if chance.random() < 0.3:
            assert live.callers  # a request between an edit and its check
        if chance.random() < 0.8:
            assert live.findings == fresh(live)
            seen.add(tuple(live.findings))
    assert len(seen) > 5
    assert not live.is_stale()


def test_an_edit_to_a_struct_reaches_the_callers_of_the_functions_that_take_it(tmp_path):
    folder = write(
        tmp_path.resolve(), generate(0, "at") | {"main.rein": calling("./step_0(topic=`a`)")}
    )
    live, path = LiveProgram(f"{folder}/main.rein", {}), f"{folder}/input.struct.rein"
    assert "main.rein" not in {each.file for each in live.findings if each.level == "fail"}
    live.edit(path, read_text(path).replace("topic: string", "topic: boolean"))
    assert ("main.rein", "argument-type") in {(f.file, f.fault.rule.id) for f in live.findings}


@pytest.mark.parametrize(
    "change",
    [
        {"rein/mine/new.rein": ""},
        {"rein/mine/next.rein": None},
        {"rein/mine/next.rein": saying("Other.")},
        {"rein/mine/notes.md": "\u202e"},
        {"rein/mine/rein.json": {"maxLineLength": 9}},
        {"rein/other/main.rein": saying("Other.")},
        {"rein/other/package.json": {"name": "renamed"}},
        {"rein/new/main.rein": saying("New.")},
        {"user/absent/main.rein": saying("Here.")},
    ],
    ids=str,
)
def test_a_change_on_disk_makes_it_stale_and_a_save_does_not(tmp_path, change):
    root = tmp_path.resolve()
    write(root / "rein/other", program("other"))
    files = {"next.rein": calling("absent"), "notes.md": "Notes."}
    write(root / "rein/mine", files | {"main.rein": "", "package.json": {"name": "mine"}})
    live = LiveProgram(
        f"{root}/rein/mine/main.rein", {f"{root}/rein/mine/main.rein": calling("other")}
    )
    assert live.findings
    write(root, {"rein/mine/main.rein": calling("other")})
    assert not live.is_stale()
    write(root, change)
    assert live.is_stale()
