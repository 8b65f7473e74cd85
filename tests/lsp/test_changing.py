"""Fixes, renames, moves and formatting, applied as a client would, then judged by `rein`."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.lsp.client import editing
from tests.lsp.samples import HOTFIX, MAIN, MISPLACED, REVIEW, SHIP
from tests.world import calling, program, saying

pytestmark = [pytest.mark.asyncio, pytest.mark.pnpm]


def assert_sound(editor):
    """Once saved, the program has no finding and passes its tests."""
    editor.save()
    editor.world.rein("check", "--strict", editor.folder).ok()
    assert editor.world.rein("test", editor.folder, "--json").ok().json["passed"] == 1


def files_of(editor):
    editor.save()
    return {name: data.decode() for name, data in editor.world.snapshot(editor.folder).items()}


async def test_a_quick_fix_mends_its_finding(each_editor):
    editor = each_editor
    editor.open("review.rein")
    editor.replace("review.rein", "commit=outcome.commit", "outcome.commit")
    await editor.act("review.rein", "`, outcome¦.commit", "commit=")
    assert editor.text("review.rein") == REVIEW


async def test_fix_all_changes_only_its_own_file(each_editor):
    editor = each_editor
    crowded = SHIP.replace("}\n\n  return", "}\n  return")
    editor.open("review/ship.rein", crowded)
    editor.open("main.rein", MAIN.replace("default ", "default async ").replace("}\n\n ", "}\n "))
    await editor.act("main.rein", 0, "Fix all", only=["source.fixAll"])
    assert (editor.text("main.rein"), editor.text("review/ship.rein")) == (MAIN, crowded)
    assert await editor.actions("main.rein", 0, only=["source.fixAll"]) == ()


async def test_formatting_keeps_line_ends_and_leaves_a_broken_file_alone(each_editor):
    editor = each_editor
    editor.open("main.rein", MAIN.replace("  ", "\t").replace(" !== ", "!==").replace("\n", "\r\n"))
    editor.edit("main.rein", await editor.formatting("main.rein"))
    assert editor.text("main.rein") == MAIN.replace("\n", "\r\n")
    editor.replace("main.rein", "if (", "if   ")
    assert await editor.formatting("main.rein") is None


@pytest.mark.parametrize(
    ("encoding", "name"), [("utf-8", "Neovim"), ("utf-16", "Code"), ("utf-8", "helix")]
)
async def test_the_move_takes_references_and_test_keys_along(world, hotfix, encoding, name):
    world.write(hotfix, MISPLACED)
    (hotfix / "review").rmdir()
    async with editing(world, hotfix, encoding, name) as editor:
        await editor.act("ship.rein", "function sh¦ip", "review/ship")
        assert files_of(editor) == HOTFIX
        await editor.shows()


async def test_a_client_that_cannot_move_a_file_is_told_what_to_run(world, hotfix):
    world.write(hotfix, MISPLACED)
    async with editing(world, hotfix, "utf-32") as editor:
        (action,) = await editor.actions("ship.rein", "function sh¦ip")
        assert action.edit is None and "rein mv ship review/ship" in action.title
        params = types.ExecuteCommandParams(
            action.command.command, arguments=action.command.arguments
        )
        await editor.ask(types.WORKSPACE_EXECUTE_COMMAND, params)
        assert "rein mv ship review/ship" in editor.client.messages[0].message


async def test_a_move_that_is_refused_says_why(editor, world, hotfix):
    world.write(hotfix, MISPLACED | {"ship/notes.md": "Mine."})
    (action,) = await editor.actions("ship.rein", "function sh¦ip")
    assert action.edit is None and "ship/notes.md" in action.title


async def test_our_own_move_is_not_followed_a_second_time(editor, world, hotfix):
    """VS Code asks about a move even as it applies the edit that holds it."""
    world.write(hotfix, MISPLACED)
    (action,) = await editor.actions("ship.rein", "function sh¦ip")
    assert await editor.will_move({"ship.rein": "review/ship.rein"}) is not None
    editor.apply(types.WorkspaceEdit(document_changes=action.edit.document_changes[:-1]))
    assert await editor.will_move({"ship.rein": "review/ship.rein"}) is None
    assert editor.client.messages == []


@pytest.mark.parametrize(
    "moves",
    [
        {"review.rein": "prove.rein"},
        {"review": "prove"},
        {"review": "prove", "review.rein": "prove.rein"},
    ],
)
async def test_references_follow_what_the_editor_moves(editor, moves):
    editor.apply(await editor.will_move(moves))
    for old, new in moves.items():
        for file in (editor.folder / old).glob("*") or ():
            editor.move(f"{old}/{file.name}", f"{new}/{file.name}")
        if (editor.folder / old).is_file():
            editor.move(old, new)
    assert_sound(editor)
    assert 'import { prove } from "./prove";' in editor.text("main.rein")
    assert "@./prove/ship" in editor.text("prove.rein")


async def test_a_move_that_cannot_be_followed_says_so_and_others_pass_in_silence(
    editor, world, hotfix
):
    world.write(hotfix, {"docs/notes.md": "Mine."})
    assert await editor.will_move({"docs": "manual", "../hotfix": "../fix"}) is None
    assert editor.client.messages == []
    assert await editor.will_move({"review.rein": "../review.rein"}) is None
    assert "leaves its program" in editor.client.messages[0].message


async def test_a_rename_of_a_value_reaches_callers_and_tests(each_editor):
    editor = each_editor
    await editor.rename("review.rein", ", ¦commit=", "sha")
    await editor.rename("review/ship.rein", "if (ca¦lm)", "patient")
    await editor.rename("review.rein", "outcome.te¦st", "proof")
    await editor.rename("review.rein", "const out¦come", "result")
    assert "(note=`🚀 ${link}`, sha=result.commit)" in editor.text("review.rein")
    assert '"review/ship.patient"' in editor.text("hotfix.test.toml")
    assert_sound(editor)


async def test_a_rename_breaks_the_lines_that_it_makes_too_long(editor):
    await editor.rename("review.rein", "const out¦come", "outcome_of_the_whole_attempt")
    await editor.rename("review.rein", ": Out¦come", "OutcomeOfTheWholeAttemptAtAFix")
    assert await editor.formatting("review.rein") == ()
    assert_sound(editor)


async def test_a_rename_of_a_function_moves_its_file_and_its_folder(editor):
    await editor.rename("main.rein", "return rev¦iew", "prove")
    await editor.rename("prove.rein", "@./prove/sh¦ip", "release")
    await editor.rename("main.rein", "@./b¦ug", "report")
    assert {*files_of(editor)} == {
        "main.rein",
        "report.struct.rein",
        "prove.rein",
        "prove/release.rein",
        "hotfix.test.toml",
    }
    assert "return prove(link=link);" in editor.text("main.rein")
    assert_sound(editor)


async def test_a_rename_of_a_struct_an_import_or_the_entry_moves_nothing(editor):
    editor.open("main.rein", MAIN.replace("{ review }", "check").replace("review(", "check("))
    await editor.rename("main.rein", "return che¦ck", "verify")
    await editor.rename("main.rein", "function ma¦in", "hotfix")
    await editor.rename("review.rein", ": Out¦come", "Result")
    assert files_of(editor) == HOTFIX | {
        "main.rein": MAIN.replace("{ review }", "verify")
        .replace("review(", "verify(")
        .replace("main(", "hotfix("),
        "review.rein": REVIEW.replace("Outcome", "Result"),
    }


async def test_a_fetched_function_is_renamed_by_an_alias(world):
    world.install("deploy")
    text = 'import { main } from "deploy";\n' + saying("x").replace("`x`", "main").replace(
        "function main", "function run"
    )
    folder = world.write(
        world.scope / "one",
        program("one", peerDependencies={"deploy": "*"}, files={"main.rein": text}),
    )
    async with editing(world, folder) as editor:
        await editor.rename("main.rein", "return ma¦in", "deploy")
        assert editor.text("main.rein") == text.replace("{ main }", "{ main as deploy }").replace(
            "return main", "return deploy"
        )


async def test_a_rename_that_would_break_the_program_is_refused_with_the_reason(editor):
    for file, place, name, reason in [
        ("review/ship.rein", "if (ca¦lm)", "note", "already"),
        ("review/ship.rein", "if (ca¦lm)", "two words", "cannot be a name"),
        ("review/ship.rein", "if (ca¦lm)", "x" * 70, "line-too-long"),
        ("review.rein", ": Out¦come", "link", "already"),
        ("review.rein", "askUser(ques¦tion", "ask", "built in"),
        ("review.rein", "function rev¦iew", "main", "exists"),
    ]:
        with pytest.raises(JsonRpcException, match=reason):
            await editor.rename(file, place, name)


async def test_a_rename_starts_from_the_name_at_the_end_of_a_path(editor):
    editor.open("review/ship.rein", calling("../review/x/.."))
    for file, place, name in [
        ("review.rein", "@./rev¦iew/ship", "ship"),
        ("review/ship.rein", "@../rev¦iew", "review"),
    ]:
        params = types.PrepareRenameParams(**editor.at(file, place))
        span = await editor.ask(types.TEXT_DOCUMENT_PREPARE_RENAME, params)
        assert editor.covered(file, span) == name
    editor.replace("review/ship.rein", "../review/x/..", "./.")
    params = types.PrepareRenameParams(**editor.at("review/ship.rein", "@.¦/."))
    assert await editor.ask(types.TEXT_DOCUMENT_PREPARE_RENAME, params) is None


async def test_missing_cases_are_written_out(each_editor):
    editor = each_editor
    editor.open("review.rein")
    editor.replace("review.rein", '"passes anyway";', '"passes anyway" | "🤷" | "a \\"b\\"";')
    await editor.act("review.rein", "swi¦tch", "Write out")
    assert await editor.formatting("review.rein") == ()
    assert_sound(editor)


@pytest.mark.parametrize(
    "statement",
    [
        "return @./main/next;",
        "return @./next(link=link);",
        'return @./next(link=link, reach=reach, size="small", now=true, note=`Hi.`);',
        "/** Done? */\n  const done: boolean = await @./next(link=link);\n  return `Stop.`;",
        "/** Done? */\n  const done: boolean = await request(@./next(a=link, b=link));\n"
        "  return `Stop.`;",
        "/** Done? */\n  const done: @./next = await request(`Go.`);\n  return `${done.how}`;",
    ],
)
async def test_a_missing_file_is_written_out_to_fit_its_use(editor, statement):
    text = MAIN.replace("return review(link=link);", statement).split("\n", 2)[2]
    editor.open("main.rein", text.replace("default function", "default async function"))
    await editor.act("main.rein", text.rindex("@./") + len("async "), "Create")
    editor.save()
    editor.world.rein("check", editor.folder).ok()
    (created,) = (file for file in editor.buffers if "next" in file)
    assert await editor.formatting(created) == ()


async def test_references_are_converted_to_named_imports(editor):
    await editor.act("review.rein", "@./rev¦iew/ship", "named imports")
    assert editor.text("review.rein").startswith('import { ship } from "./review/ship";')
    assert_sound(editor)
