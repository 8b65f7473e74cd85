"""The diagnostics are the findings of `rein check`, whatever changes and however it is told."""

import asyncio
import os
import shutil

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.lsp.client import editing
from tests.lsp.samples import HOTFIX, MAIN, REVIEW, SHIP
from tests.world import calling, program, saying

pytestmark = [pytest.mark.asyncio, pytest.mark.pnpm]


@pytest.mark.parametrize("saved_as", ["plain", "CRLF and a byte order mark"])
async def test_an_unsaved_mistake_is_shown_with_its_rule_and_exact_range(each_editor, saved_as):
    editor = each_editor
    text = MAIN if saved_as == "plain" else "\ufeff" + MAIN.replace("\n", "\r\n")
    editor.open("main.rein", text)
    editor.replace("main.rein", "${link}", "${lnk}")
    editor.replace("main.rein", "{ review }", "{ revew as review }")
    await editor.shows(
        ("main.rein", "import-name", "revew as review"), ("main.rein", "name-unknown", "lnk")
    )
    editor.close("main.rein")
    await editor.shows()


async def test_a_line_separator_in_a_text_moves_no_later_edit(editor):
    editor.open("main.rein", MAIN.replace("how fast", "how\u2028fast"))
    editor.replace("main.rein", "${link}", "${lnk}")
    await editor.shows(("main.rein", "hidden-text", "\u2028"), ("main.rein", "name-unknown", "lnk"))


async def test_an_edit_to_a_callee_is_shown_in_a_caller_that_is_not_open(editor):
    editor.open("review/ship.rein", SHIP.replace("note", "notes"))
    await editor.shows(("review.rein", "argument-unknown", "note"))
    editor.splice("review/ship.rein", 0, len(editor.text("review/ship.rein")), SHIP)
    await editor.shows()


async def test_changes_on_disk_are_noticed_with_no_word_from_the_client(editor, world, hotfix):
    editor.open("main.rein")
    world.write(hotfix, {"review.rein": REVIEW.replace("Fix ${link}", "Fix ${lnk}")})
    await editor.shows(("review.rein", "name-unknown", "lnk"))
    world.write(hotfix, {"review.rein": REVIEW, "spare.rein": saying("Rest.")})
    await editor.shows(("spare.rein", "function-unreachable", "export default function main"))
    world.write(hotfix, {"spare.rein": None, "rein.json": {"maxFunctionLines": 10}})
    await editor.shows(("review.rein", "function-too-long", "export default async function review"))
    world.write(hotfix, {"rein.json": "{"})
    await editor.shows(("rein.json", "manifest-invalid", ""))
    world.write(hotfix, {"rein.json": None})
    await editor.shows()


async def test_a_file_name_that_is_not_utf_8_hides_no_diagnostic(editor, world, hotfix):
    odd = os.fsdecode(b"caf\xe9.rein")
    world.write(hotfix, {odd: saying("Rest.")})
    editor.open("main.rein", MAIN.replace("${link}", "${lnk}"))
    published = types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS
    await asyncio.wait_for(editor.client.wait_for_notification(published), 30)
    await editor.hover("main.rein", 0)
    rules = {uri: [each.code for each in found] for uri, found in editor.client.diagnostics.items()}
    assert rules[editor.uri("main.rein")] == ["name-unknown"]
    assert "path-invalid" in rules[editor.uri(odd)]


async def test_a_change_to_a_schema_is_noticed(editor, world, hotfix):
    world.write(hotfix, {"link.schema.json": {"title": "Link", "type": "string"}})
    text = REVIEW.replace("link: Uri", "link: Link")
    editor.open("review.rein", f'import {{ Link }} from "./link.schema";\n{text}')
    assert "link: Link" in await editor.hover("review.rein", "li¦nk: Link")
    world.write(hotfix, {"link.schema.json": {"title": "Address", "type": "string"}})
    await editor.shows(("review.rein", "import-name", "Link"))


async def test_a_missing_program_gives_its_install_command_until_it_is_installed(world):
    source = world.repository("deploy", program("deploy"))
    folder = world.write(
        world.scope / "ship", program("ship", calls="deploy", peerDependencies={"deploy": source})
    )
    async with editing(world, folder) as editor:
        with world.unchanged(), world.unchanged(world.home):
            editor.open("main.rein")
            await editor.shows(("main.rein", "program-missing", "@deploy"))
        (diagnostic,) = editor.client.diagnostics[editor.uri("main.rein")]
        assert diagnostic.message.endswith(f"fix: rein install {source} --as deploy")
        world.rein("install", source, "--as", "deploy").ok()
        await editor.shows()

        shown = await editor.hover("main.rein", "@dep¦loy")
        assert "sources/deploy" in shown and "Version: `1.0.0`" in shown and "`project`" in shown
        file, name = await editor.definition("main.rein", "@dep¦loy")
        assert (file, name) == (str(world.installed("deploy").resolve() / "main.rein"), "main")
        with pytest.raises(JsonRpcException, match="fetched"):
            await editor.rename(file, "function ma¦in", "other")
        assert await editor.references(file, "function ma¦in") == [
            (file, "main"),
            ("main.rein", "@deploy"),
        ]


async def test_a_policy_counts_from_when_it_is_written_until_it_is_deleted(world):
    world.install("deploy")
    folder = world.write(world.scope / "ship", {"main.rein": calling("deploy")})
    async with editing(world, folder) as editor:
        editor.open("main.rein")
        for policy in ('version = 1\nallow = ["acme/*"]\n', "version = ", None):
            world.write(world.scope, {"policy.toml": policy})
            findings = world.rein("check", "ship", "--json").json["findings"]
            assert bool(findings) == bool(policy)
            await editor.agrees(findings)


async def test_a_new_program_is_checked_before_any_of_it_is_saved(world):
    async with editing(world, world.project / "new") as editor:
        editor.open("main.rein", calling("./next"))
        await editor.shows(("main.rein", "function-missing", "@./next"))
        editor.open("next.rein", saying("Go."))
        await editor.shows()
        editor.close("next.rein")
        await editor.shows(("main.rein", "function-missing", "@./next"))


async def test_a_file_outside_any_program_is_checked_by_itself(world):
    world.write("loose", {"one.rein": saying("${what}"), "two.rein": "broken"})
    async with editing(world, world.root / "loose") as editor:
        editor.open("one.rein")
        await editor.shows(("one.rein", "name-unknown", "what"))
        world.write("loose", {"one/step.rein": "", "far/off.rein": "", "url.schema.json": {}})
        editor.replace("one.rein", "`${what}`", "@./")
        assert [*await editor.completions("one.rein", "@./¦")] == ["@./one/step", "@./two"]
        editor.splice("one.rein", 0, 0, 'import { Url } from "./u";\n')
        assert [*await editor.completions("one.rein", '"./u¦')] == ['"./url.schema"']


async def test_files_behind_a_linked_folder_keep_the_clients_own_paths(world, hotfix):
    (world.root / "link").symlink_to(hotfix.parent)
    async with editing(world, world.root / "link/hotfix") as editor:
        editor.open("review/ship.rein", SHIP.replace("note", "notes"))
        await editor.shows(("review.rein", "argument-unknown", "note"))


async def test_the_server_goes_on_when_its_folder_is_deleted(editor, world, hotfix):
    editor.open("main.rein")
    await editor.hover("main.rein", "return rev¦iew")
    shutil.rmtree(hotfix.parent)
    await editor.shows(
        ("main.rein", "function-missing", "@./bug"), ("main.rein", "function-missing", "review")
    )
    assert await editor.definition("main.rein", "@./b¦ug") is None
    world.write(hotfix, HOTFIX)
    await editor.shows()


@pytest.mark.parametrize(
    ("text", "rule"),
    [("// " + "x" * (1 << 20), "file-too-large"), ("\0", "file-unreadable")],
    ids=["large", "NUL"],
)
async def test_an_unsaved_text_is_held_to_the_limits_of_a_file(editor, text, rule):
    editor.open("main.rein", MAIN + text)
    await editor.shows(("main.rein", rule, ""))
    assert await editor.completions("main.rein", 0) == {}


async def test_odd_requests_get_an_empty_answer_and_the_server_goes_on(editor, world, hotfix):
    world.rein("bundle", hotfix, "-o", hotfix / "all.rein").ok()
    world.write(hotfix, {"cut.rein": "//// rein bundle 1\n"})
    for file in ("all.rein", "cut.rein", "hotfix.test.toml"):
        assert await editor.hover(file, 3) is None
    editor.open("main.rein")
    uris = ["untitled:Untitled-1", "file:///no/such/file.rein", "file:///%00.rein", ""]
    for uri in [*uris, editor.uri("main.rein")]:
        params = types.HoverParams(types.TextDocumentIdentifier(uri), types.Position(9999, 9999))
        assert await editor.ask(types.TEXT_DOCUMENT_HOVER, params) is None
    params = types.HoverParams(**editor.at("main.rein", "return rev¦iew"))
    asked = editor.client.protocol.send_request_async(types.TEXT_DOCUMENT_HOVER, params, "mine")
    editor.client.cancel_request(types.CancelParams("mine"))
    assert "Have the fix proved." in (await asked).contents.value
    await editor.shows()
    assert editor.client.messages == []


async def test_a_request_that_breaks_the_protocol_is_answered_with_an_error(editor):
    params = types.HoverParams(**editor.at("main.rein", 0))
    object.__setattr__(params.position, "line", -1)  # past the client's own check
    with pytest.raises(JsonRpcException, match="Invalid Params"):
        await asyncio.wait_for(editor.ask(types.TEXT_DOCUMENT_HOVER, params), 30)
    assert "Have the fix proved." in await editor.hover("main.rein", "return rev¦iew")


async def test_the_server_ends_when_its_client_has_gone(world):
    result = await asyncio.to_thread(world.rein, "lsp")
    assert result == (1, "", "")
