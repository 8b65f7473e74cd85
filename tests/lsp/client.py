"""An editor for tests: pytest-lsp's client, with buffers to type in and to apply edits to."""

import asyncio
import re
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path
from pytest_lsp import client_capabilities, make_test_lsp_client

from tests.world.machine import REIN

# The capabilities that real clients send, and so the encoding that each gets.
CLIENTS = {"utf-8": "neovim@v0.11.0", "utf-16": "visual-studio-code", "utf-32": "emacs"}
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@asynccontextmanager
async def editing(world, folder, encoding="utf-8", name="pytest"):
    """An editor on a folder. The server must end well, with no fault of its own on the way."""
    client, log = make_test_lsp_client(), world.root / "lsp.log"
    client.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda params: None)
    # lsprotocol would read an action that has a command as a bare command.
    converter = client.protocol._converter
    converter.register_structure_hook(
        types.Command | types.CodeAction,
        lambda data, _: converter.structure(data, types.CodeAction),
    )
    start = ["sh", "-c", 'exec "$0" lsp --stdio 2> "$1"', str(REIN), str(log)]
    await client.start_io(*start, env=world.env, cwd=world.root)
    try:
        result = await client.initialize_session(
            types.InitializeParams(
                client_capabilities(CLIENTS[encoding]),
                client_info=types.ClientInfo(name),
                workspace_folders=[types.WorkspaceFolder(folder.as_uri(), folder.name)],
            )
        )
        assert result.capabilities.position_encoding == encoding
        yield Editor(world, client, folder, encoding)
        await client.shutdown_session()
        assert client._server.returncode == 0
    finally:
        if client._server.returncode is None:
            client._server.kill()
        await client.stop()
        assert not log.read_text(), log.read_text()[-2000:]


class Editor:
    """Files are named from `folder`. A `place` is some of a file's text, with ¦ for the caret."""

    def __init__(self, world, client, folder, encoding):
        self.world, self.client, self.folder, self.encoding = world, client, folder, encoding
        self.buffers, self.versions = {}, {}

    def uri(self, file):
        return (self.folder / file).as_uri()

    def file(self, uri):
        path = Path(to_fs_path(uri))
        return str(path.relative_to(self.folder) if path.is_relative_to(self.folder) else path)

    def text(self, file):
        if file in self.buffers:
            return self.buffers[file]
        return (self.folder / file).read_bytes().decode("utf-8-sig")

    def open(self, file, text=None):
        self.buffers[file] = self.text(file) if text is None else text
        self.versions[file] = 1
        item = types.TextDocumentItem(self.uri(file), "rein", 1, self.buffers[file])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def close(self, file):
        del self.buffers[file], self.versions[file]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(file)))

    def splice(self, file, start, end, new):
        text = self.buffers[file]
        span = types.Range(self.position(text, start), self.position(text, end))
        self.buffers[file] = text[:start] + new + text[end:]
        self.versions[file] += 1
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(self.versions[file], self.uri(file)),
                [types.TextDocumentContentChangePartial(span, new)],
            )
        )

    def replace(self, file, old, new):
        start = self.buffers[file].index(old)
        self.splice(file, start, start + len(old), new)

    def save(self):
        self.world.write(self.folder, self.buffers)

    def position(self, text, offset):
        codec, width = _UNITS[self.encoding]
        before = text[:offset].split("\n")
        return types.Position(len(before) - 1, len(before[-1].encode(codec)) // width)

    def offset(self, text, position):
        codec, width = _UNITS[self.encoding]
        if not text:
            return 0
        lines = text.split("\n")
        units = lines[position.line].encode(codec)
        assert position.character * width <= len(units), "a position lies past the end of its line"
        before = units[: position.character * width].decode(codec)
        return sum(len(line) + 1 for line in lines[: position.line]) + len(before)

    def covered(self, file, span):
        text = self.text(file)
        return text[self.offset(text, span.start) : self.offset(text, span.end)]

    def document(self, file):
        return types.TextDocumentIdentifier(self.uri(file))

    def at(self, file, place):
        """The two arguments that most requests have. A `place` may also be an offset."""
        if file not in self.buffers:
            self.open(file)
        text = self.text(file)
        if isinstance(place, str):
            place = text.index(place.replace("¦", "")) + place.index("¦")
        return {"text_document": self.document(file), "position": self.position(text, place)}

    def ask(self, method, params):
        return self.client.protocol.send_request_async(method, params)

    async def hover(self, file, place):
        found = await self.ask(types.TEXT_DOCUMENT_HOVER, types.HoverParams(**self.at(file, place)))
        return found and found.contents.value

    async def completions(self, file, place):
        params = types.CompletionParams(**self.at(file, place))
        found = await self.ask(types.TEXT_DOCUMENT_COMPLETION, params)
        return {item.label: item for item in found.items} if found else {}

    async def signature(self, file, place):
        params = types.SignatureHelpParams(**self.at(file, place))
        return await self.ask(types.TEXT_DOCUMENT_SIGNATURE_HELP, params)

    async def definition(self, file, place):
        params = types.DefinitionParams(**self.at(file, place))
        found = await self.ask(types.TEXT_DOCUMENT_DEFINITION, params)
        return found and self.spelled(found)

    async def references(self, file, place):
        params = types.ReferenceParams(types.ReferenceContext(True), **self.at(file, place))
        return sorted(map(self.spelled, await self.ask(types.TEXT_DOCUMENT_REFERENCES, params)))

    def spelled(self, location):
        return self.file(location.uri), self.covered(self.file(location.uri), location.range)

    async def actions(self, file, place, only=None):
        document, position = self.at(file, place).values()
        context = types.CodeActionContext([], only=only)
        params = types.CodeActionParams(document, types.Range(position, position), context)
        return await self.ask(types.TEXT_DOCUMENT_CODE_ACTION, params)

    async def act(self, file, place, title, only=None):
        """Apply the one action whose title holds these words."""
        offered = await self.actions(file, place, only)
        chosen = [action for action in offered if title in action.title]
        assert len(chosen) == 1 and chosen[0].edit, [action.title for action in offered]
        self.apply(chosen[0].edit)

    async def rename(self, file, place, name):
        params = types.RenameParams(**self.at(file, place), new_name=name)
        self.apply(await self.ask(types.TEXT_DOCUMENT_RENAME, params))

    async def formatting(self, file):
        params = types.DocumentFormattingParams(
            self.document(file), types.FormattingOptions(8, False)
        )
        return await self.ask(types.TEXT_DOCUMENT_FORMATTING, params)

    async def will_move(self, moves):
        files = [types.FileRename(self.uri(old), self.uri(new)) for old, new in moves.items()]
        return await self.ask(types.WORKSPACE_WILL_RENAME_FILES, types.RenameFilesParams(files))

    def apply(self, edit):
        for uri, edits in (edit.changes or {}).items():
            self.edit(self.file(uri), edits)
        for change in edit.document_changes or ():
            if isinstance(change, types.RenameFile):
                self.move(self.file(change.old_uri), self.file(change.new_uri))
            elif isinstance(change, types.CreateFile):
                self.world.write(self.folder, {self.file(change.uri): ""})
            else:
                file = self.file(change.text_document.uri)
                assert change.text_document.version == self.versions.get(file)
                self.edit(file, change.edits)

    def edit(self, file, edits):
        if file not in self.buffers:
            self.open(file)
        text = self.text(file)
        spans = [
            (self.offset(text, e.range.start), self.offset(text, e.range.end), e) for e in edits
        ]
        last = len(text)
        for start, end, edit in sorted(spans, key=lambda span: span[:2])[::-1]:
            assert start <= end <= last, "two edits overlap"
            self.splice(file, start, end, edit.new_text)
            last = start

    def move(self, old, new):
        (self.folder / new).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / old).rename(self.folder / new)
        for file in [file for file in self.buffers if f"{file}/".startswith(f"{old}/")]:
            text = self.buffers[file]
            self.close(file)
            self.open(new + file.removeprefix(old), text)

    def shown(self):
        """Each diagnostic, as its file, its rule and the text that it covers."""
        return sorted(
            (self.file(uri), each.code, self.covered(self.file(uri), each.range))
            for uri, diagnostics in self.client.diagnostics.items()
            for each in diagnostics
        )

    async def shows(self, *expected):
        """Wait until these are all the diagnostics."""
        await self._until(
            lambda: self.shown() == sorted(expected), lambda: (self.shown(), expected)
        )

    async def agrees(self, findings):
        """Wait until the diagnostics are these findings, in the JSON of `rein check`."""

        def shown():
            return sorted(
                (
                    to_fs_path(uri),
                    each.code,
                    each.severity,
                    each.message,
                    each.range.start,
                    each.range.end,
                )
                for uri, diagnostics in self.client.diagnostics.items()
                for each in diagnostics
            )

        expected = sorted(map(self._as_diagnostic, findings))
        await self._until(lambda: shown() == expected, lambda: (shown(), expected))

    def _as_diagnostic(self, finding):
        text = self.text(self.file(Path(finding["path"]).as_uri()))
        starts = [0, *(match.end() for match in re.finditer("\n", text))]
        start = self.position(text, starts[finding["line"] - 1] + finding["column"] - 1)
        end = self.position(text, starts[finding["end_line"] - 1] + finding["end_column"] - 1)
        severity = {"fail": 1, "review": 2}[finding["level"]]
        message = f"{finding['message']}\nfix: {finding['fix']}"
        return str(Path(finding["path"]).resolve()), finding["rule"], severity, message, start, end

    async def _until(self, holds, state):
        # The answer to a request tells that the server has taken every edit before it.
        await self.ask(
            types.TEXT_DOCUMENT_HOVER,
            types.HoverParams(types.TextDocumentIdentifier("untitled:none"), types.Position(0, 0)),
        )
        for _ in range(3000):
            await asyncio.sleep(0.005)
            # Those of an earlier text may lie outside this one.
            with suppress(AssertionError, IndexError, UnicodeError, OSError):
                if holds():
                    return
        shown, expected = state()
        assert shown == sorted(expected)
