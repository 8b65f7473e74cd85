"""Type a program a character at a time, with slips, and ask for everything on the way."""

import random
from contextlib import suppress

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from reinpm.api import Context
from reinpm.api.operations.check import check
from tests.lsp.client import CLIENTS, Editor, editing
from tests.lsp.samples import HOTFIX

pytestmark = [pytest.mark.asyncio, pytest.mark.pnpm]

SLIPS = ["`", '"', "{", "}", "(", ")", "@", "${", "/**", "//", "\\", "😀", "\n", "../", "case "]


@pytest.mark.parametrize(("seed", "encoding"), [*enumerate(CLIENTS)])
async def test_every_request_is_answered_and_the_diagnostics_are_those_of_check(
    world, seed, encoding, monkeypatch
):
    for name in ("HOME", "XDG_CONFIG_HOME", "REIN_SYSTEM_DIRS"):
        monkeypatch.setenv(name, world.env[name])
    chance, folder = random.Random(seed), world.write(world.project / "hotfix", {})
    line_end = "\r\n" if seed == 1 else "\n"
    files = {name: text for name, text in HOTFIX.items() if name.endswith(".rein")}
    order = ["main.rein", *chance.sample(sorted(files.keys() - {"main.rein"}), len(files) - 1)]

    async def agree():
        unsaved = {str(folder / file): text for file, text in editor.buffers.items()}
        report = check(Context(folder, unsaved=unsaved), "./main.rein")
        await editor.agrees([finding.to_json() for finding in report.findings])

    async with editing(world, folder, encoding) as editor:
        for file in order:
            editor.open(file, "")
            for character in files[file]:
                end = len(editor.text(file))
                editor.splice(file, end, end, line_end if character == "\n" else character)
                await chance.choice(REQUESTS)(editor, file, len(editor.text(file)))
                if chance.random() < 0.04:
                    other, slip = chance.choice(list(editor.buffers)), chance.choice(SLIPS)
                    at = chance.choice(places_in(editor.text(other)))
                    editor.splice(other, at, at, slip)
                    for request in REQUESTS:
                        await request(editor, other, chance.choice([at, at + len(slip)]))
                    await agree()
                    editor.splice(other, at, at + len(slip), "")
            await agree()
        await editor.shows()
        editor.save()
    world.rein("check", "--strict", folder).ok()


def places_in(text):
    """No editor puts its caret between the halves of a CRLF."""
    return [at for at in range(len(text) + 1) if text[at - 1 : at] != "\r"]


async def complete(editor, file, at):
    for item in (await editor.completions(file, at)).values():
        start, end = (
            editor.offset(editor.text(file), each)
            for each in (item.text_edit.range.start, item.text_edit.range.end)
        )
        assert start <= at <= end and "\n" not in editor.text(file)[start:end]


async def rename(editor, file, at):
    with suppress(JsonRpcException):  # a refusal; a fault of the server's own is in its log
        place = editor.at(file, at)
        await editor.ask(types.TEXT_DOCUMENT_PREPARE_RENAME, types.PrepareRenameParams(**place))
        await editor.ask(types.TEXT_DOCUMENT_RENAME, types.RenameParams(**place, new_name="other"))


async def calls(editor, file, at):
    params = types.CallHierarchyPrepareParams(**editor.at(file, at))
    for item in await editor.ask(types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY, params) or ():
        await editor.ask(
            types.CALL_HIERARCHY_INCOMING_CALLS, types.CallHierarchyIncomingCallsParams(item)
        )
        await editor.ask(
            types.CALL_HIERARCHY_OUTGOING_CALLS, types.CallHierarchyOutgoingCallsParams(item)
        )


async def of_the_whole_file(editor, file, at):
    document = editor.document(file)
    await editor.ask(types.TEXT_DOCUMENT_CODE_LENS, types.CodeLensParams(document))
    await editor.ask(types.WORKSPACE_SYMBOL, types.WorkspaceSymbolParams(""))
    await editor.formatting(file)
    outline = types.DocumentSymbolParams(document)
    for symbol in await editor.ask(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, outline):
        assert editor.covered(file, symbol.selection_range) == symbol.name


REQUESTS = [complete, rename, calls, of_the_whole_file]
REQUESTS += [Editor.hover, Editor.signature, Editor.definition, Editor.references, Editor.actions]
