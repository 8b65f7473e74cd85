"""Hover, completion, navigation and symbols, as a client gets them."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.lsp.client import editing
from tests.world import calling, saying

pytestmark = [pytest.mark.asyncio, pytest.mark.pnpm]


async def test_names_lead_to_their_declarations_and_uses(each_editor):
    editor = each_editor
    assert await editor.definition("main.rein", "Leave ${¦link}") == ("bug.struct.rein", "link")
    assert await editor.definition("main.rein", "return rev¦iew") == ("review.rein", "review")
    assert await editor.definition("main.rein", "@./b¦ug") == ("bug.struct.rein", "Bug")
    assert await editor.definition("review.rein", ", ¦commit=") == ("review/ship.rein", "commit")
    assert await editor.definition("review.rein", "outcome.¦commit") == ("review.rein", "commit")
    assert await editor.definition("review.rein", "ask¦User") is None
    assert await editor.references("review/ship.rein", "say ${no¦te}") == [
        ("review.rein", "note"),
        *[("review/ship.rein", "note")] * 3,
    ]
    assert await editor.references("review.rein", "function rev¦iew") == [
        ("main.rein", '"./review"'),
        *[("main.rein", "review")] * 2,
        ("review.rein", "review"),
    ]


async def test_a_hover_gives_the_type_the_doc_and_the_key(each_editor):
    editor = each_editor
    shown = await editor.hover("review/ship.rein", "if (ca¦lm)")
    for part in ("calm: boolean", "Can it wait for the morning?", "Key: ", "review/ship.calm"):
        assert part in shown
    assert "review.outcome" in await editor.hover("review.rein", "switch (outcome.te¦st)")
    assert "main.reach" in await editor.hover("main.rein", "if (rea¦ch")
    assert "Input: " in await editor.hover("main.rein", "Leave ${¦link}")
    assert "Ask the user" in await editor.hover("review.rein", "ask¦User")
    assert "uri" in await editor.hover("review.rein", "link: U¦ri")
    assert await editor.hover("main.rein", "Lea¦ve") is None


async def test_the_key_in_a_hover_is_the_one_that_a_step_asks_for(editor, world, hotfix):
    awaiting = "/** Done? */\n  const done: boolean = await review(link=link);\n  return `Stop.`;"
    editor.open("main.rein")
    editor.replace("main.rein", "return review(link=link);", awaiting)
    editor.replace("main.rein", "default function", "default async function")
    editor.save()
    given = ["--input", "link=https://acme.test/7", "--answer", "main.reach=everyone"]
    key = world.rein("step", hotfix, "--json", *given).json["key"]
    assert key == "main.done>review.outcome"
    assert f"Key: `{key}`" in await editor.hover("review.rein", "const out¦come")


async def test_a_doc_comment_is_shown_as_text_and_loads_no_image(editor):
    editor.open("review.rein")
    editor.replace("review.rein", "Have the fix proved.", "Run `a[0]` ![x](y) <b> ``![z](w)`")
    shown = await editor.hover("review.rein", "function rev¦iew")
    assert r"Run `a[0]` !\[x\](y) \<b\> \`\`!\[z\](w)\`" in shown


async def test_a_completion_takes_the_place_of_what_is_typed(each_editor):
    editor = each_editor
    editor.open("review.rein")
    editor.replace("review.rein", "I cannot reproduce ${link}", "See ${outcome.co}")
    offered = await editor.completions("review.rein", "${outcome.co¦}")
    editor.edit("review.rein", [offered["outcome.commit"].text_edit])
    assert "🤔 See ${outcome.commit}." in editor.text("review.rein")
    await editor.shows()


async def test_no_list_of_keywords_opens_by_itself_where_a_new_line_is_due(editor):
    for mark, place, opens in [("/", "ship. */¦", False), ("{", ") {¦", False), ("{", "${¦", True)]:
        context = types.CompletionContext(types.CompletionTriggerKind.TriggerCharacter, mark)
        params = types.CompletionParams(**editor.at("main.rein", place), context=context)
        assert bool(await editor.ask(types.TEXT_DOCUMENT_COMPLETION, params)) == opens


async def test_a_half_typed_call_has_its_signature_hover_and_definition(each_editor):
    editor = each_editor
    editor.open("review.rein")
    editor.replace("review.rein", ", commit=outcome.commit);", ", ")
    shown = await editor.signature("review.rein", "${link}`, ¦")
    label = "@./review/ship(note: string, commit: string, calm: boolean)"
    assert (shown.signatures[0].label, shown.active_parameter) == (label, 1)
    assert "Release the fix." in await editor.hover("review.rein", "review/sh¦ip")
    assert await editor.definition("review.rein", "review/sh¦ip") == ("review/ship.rein", "ship")


async def test_symbols_lenses_and_calls(each_editor):
    editor = each_editor
    document = editor.at("review.rein", 0)["text_document"]
    outline = await editor.ask(
        types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, types.DocumentSymbolParams(document)
    )
    assert [(each.name, [child.name for child in each.children]) for each in outline] == [
        ("Outcome", ["test", "commit"]),
        ("review", ["link", "outcome"]),
    ]
    (lens,) = await editor.ask(types.TEXT_DOCUMENT_CODE_LENS, types.CodeLensParams(document))
    assert (editor.covered("review.rein", lens.range), lens.command.title) == (
        "review",
        "1 reference",
    )

    params = types.CallHierarchyPrepareParams(**editor.at("review.rein", "function rev¦iew"))
    (item,) = await editor.ask(types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY, params)
    (caller,) = await editor.ask(
        types.CALL_HIERARCHY_INCOMING_CALLS, types.CallHierarchyIncomingCallsParams(item)
    )
    (callee,) = await editor.ask(
        types.CALL_HIERARCHY_OUTGOING_CALLS, types.CallHierarchyOutgoingCallsParams(item)
    )
    assert (caller.from_.name, editor.covered("main.rein", *caller.from_ranges)) == (
        "main",
        "review",
    )
    assert callee.to.name == "review/ship"
    assert editor.covered("review.rein", *callee.from_ranges) == "@./review/ship"


async def test_symbols_are_found_in_the_programs_of_a_project_with_no_file_open(world):
    world.write(
        world.scope, {"one/main.rein": calling("./ci/fix"), "one/ci/fix.rein": saying("Go.")}
    )
    async with editing(world, world.project) as editor:
        (found,) = await editor.ask(types.WORKSPACE_SYMBOL, types.WorkspaceSymbolParams("cF"))
        assert (found.name, found.container_name) == ("ci/fix", "one")
        assert editor.spelled(found.location) == ("rein/one/ci/fix.rein", "main")


async def test_a_skill_has_a_hover_a_definition_and_a_completion(world):
    skill = "---\nname: tidy\ndescription: Tidy the imports.\n---\n\nSort them.\n"
    world.write(world.scope, {"tidy/SKILL.md": skill, "one/main.rein": calling("tidy")})
    async with editing(world, world.scope) as editor:
        shown = await editor.hover("one/main.rein", "@ti¦dy")
        assert "skill tidy" in shown and "Tidy the imports." in shown
        assert await editor.definition("one/main.rein", "@ti¦dy") == ("tidy/SKILL.md", "")
        offered = await editor.completions("one/main.rein", "@ti¦dy")
        assert offered["@tidy"].documentation == "Tidy the imports."


async def test_a_schema_type_has_a_hover_a_definition_and_a_completion(editor, world, hotfix):
    schema = {"title": "Link", "type": "string", "description": "A report.", "pattern": "^http"}
    world.write(hotfix, {"link.schema.json": schema})
    text = editor.text("review.rein").replace("link: Uri", "link: Link")
    editor.open("review.rein", f'import {{ Link }} from "./link.schema";\n{text}')
    shown = await editor.hover("review.rein", "link: Li¦nk")
    assert "A report." in shown and "^http" in shown
    assert await editor.definition("review.rein", "link: Li¦nk") == ("link.schema.json", "")
    assert "Link" in await editor.completions("review.rein", "link: Li¦nk")
    assert '"./link.schema"' in await editor.completions("review.rein", '"./l¦ink')


async def test_the_graph_is_that_of_the_unsaved_text(editor):
    editor.open("main.rein")
    editor.replace("main.rein", "next release", "new year")
    graph = await editor.ask("rein/graph", {"uri": editor.uri("main.rein")})
    assert graph.program == "hotfix" and "year" in graph.dot
    editor.replace("main.rein", "return review", "return reveiw")
    with pytest.raises(JsonRpcException, match="reveiw"):
        await editor.ask("rein/graph", {"uri": editor.uri("main.rein")})
