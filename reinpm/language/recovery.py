"""After a syntax error, find where parsing can go on, and keep what the skipped part shows."""

from collections.abc import Callable
from contextlib import suppress
from typing import Literal, Protocol

from reinpm.language import tokens
from reinpm.language.cursor import MAX_ERRORS, MAX_NESTING, Cursor
from reinpm.language.diagnostics import Unparsable
from reinpm.language.tree import Block, Broken, Doc, Field, Read, Ref

Part = Literal["item", "field", "head", "statement"]

_ITEMS = ("import", "export", "interface", "function", "async")
_STATEMENTS = ("return", "if", "switch", "const")
# A hand-off goes to a function, and a type names a struct.
_IS_STRUCT_AFTER = {"return": False, "await": False, "=": False, "(": False, ":": True}


class Productions(Protocol):
    """What of the parser is tried on a skipped part."""

    def field(self, doc: Doc | None, *, answer: bool = False) -> Field: ...
    def inner_blocks(self) -> list[Block]: ...
    def meaning(self, *, struct: bool) -> Ref | None: ...


def skip(cursor: Cursor, parser: Productions, part: Part, start: int) -> Broken:
    """Move past the broken `part` that starts at the token `start`, to where the next begins."""
    at, blocks = cursor.starts[start], list[Block]()
    least = max(cursor.i, start if part == "head" else start + 1)
    salvage = _Salvage(cursor, parser, in_body=part == "statement")
    cursor.i, braces = start, 0
    while token := cursor.peek(0):
        if cursor.i >= least and len(cursor.errors) < MAX_ERRORS:
            if _starts_item(cursor) or (braces == 0 and _RESUMES[part](cursor)):
                break
            if part == "statement" and token == "{" and _opens_block(cursor):
                blocks += parser.inner_blocks()
                continue
        if token == "{":
            braces += 1
        elif token == "}":
            braces = max(braces - 1, 0)
        salvage.look()
        cursor.i += 1
    end = cursor.ends[cursor.i - 1] if cursor.i > start else at
    found = tuple(salvage.fields), tuple(salvage.reads), tuple(salvage.references)
    return Broken(at, end, *found, tuple(blocks))


def _starts_item(cursor: Cursor) -> bool:
    """Whether the next token surely starts an item, whatever braces are open."""
    token, after = cursor.peek(0), cursor.peek(1)
    return token == "export" or (after == "export" and tokens.is_doc(token))


def _resumes_item(cursor: Cursor) -> bool:
    token = cursor.peek(1) if tokens.is_doc(cursor.peek(0)) else cursor.peek(0)
    return token in _ITEMS and cursor.starts_line()


def _resumes_field(cursor: Cursor) -> bool:
    token = cursor.peek(0)
    starts_field = tokens.is_name(token) and cursor.peek(1) == ":" and _follows_a_break(cursor)
    return token == "}" or tokens.is_doc(token) or starts_field


def _resumes_head(cursor: Cursor) -> bool:
    """At the body's `{`: the braces of a parameter open right after `(`, `,` or a doc."""
    before = cursor.peek(-1)
    is_parameter = tokens.is_name(cursor.peek(1)) and cursor.peek(2) in (",", "}")
    return (
        cursor.peek(0) == "{"
        and not is_parameter
        and before not in ("(", ",", ":")
        and not tokens.is_doc(before)
    )


def _resumes_statement(cursor: Cursor) -> bool:
    token = cursor.peek(0)
    starts_statement = token in _STATEMENTS or tokens.is_doc(token)
    return token in ("}", "case") or (starts_statement and _follows_a_break(cursor))


_RESUMES: dict[Part, Callable[[Cursor], bool]] = {
    "item": _resumes_item,
    "field": _resumes_field,
    "head": _resumes_head,
    "statement": _resumes_statement,
}


def _follows_a_break(cursor: Cursor) -> bool:
    return cursor.peek(-1) in (";", "}") or cursor.starts_line()


def _opens_block(cursor: Cursor) -> bool:
    """As opposed to the `{` of an object, which is a habit from TypeScript."""
    is_object = cursor.peek(-1) in ("(", ",", "=", ":", "$", "return", "const")
    return not is_object and cursor.depth < MAX_NESTING - 1


class _Salvage:
    """The declarations, names and references among the tokens of a skipped part."""

    def __init__(self, cursor: Cursor, parser: Productions, *, in_body: bool) -> None:
        self._cursor, self._parser, self._in_body = cursor, parser, in_body
        self.fields: list[Field] = []
        self.reads: list[Read] = []
        self.references: list[Ref] = []

    def look(self) -> None:
        """Take note of the token at the cursor, and leave the cursor there."""
        cursor = self._cursor
        token, before, index = cursor.peek(0), cursor.peek(-1), cursor.i
        if token.startswith("`"):
            self.reads += tokens.reads_in(token, cursor.starts[index])
        elif token.startswith("@") or (tokens.is_name(token) and before != "."):
            with suppress(Unparsable):
                if self._declare() or self._refer():
                    return
            if tokens.is_name(token):
                self._read()

    def _declare(self) -> bool:
        cursor = self._cursor
        is_answer = cursor.peek(-1) in ("const", "let", "var")
        if cursor.peek(1) != ":" or is_answer != self._in_body:
            return False
        index, comment = cursor.i, -2 if is_answer else -1
        doc = None
        if tokens.is_doc(cursor.peek(comment)):
            doc = tokens.read_doc(cursor.peek(comment), cursor.starts[index + comment])
        try:
            self.fields.append(self._parser.field(doc, answer=is_answer))
        finally:
            cursor.i = index
        return True

    def _refer(self) -> bool:
        is_struct = _IS_STRUCT_AFTER.get(self._cursor.peek(-1))
        ref = None if is_struct is None else self._parser.meaning(struct=is_struct)
        if ref:
            self.references.append(ref)
        return ref is not None

    def _read(self) -> None:
        cursor = self._cursor
        if cursor.peek(1) == "." and tokens.is_name(cursor.peek(2)):
            self.reads.append(Read(cursor.peek(0), cursor.peek(2), *cursor.span(0, 2)))
        else:
            self.reads.append(Read(cursor.peek(0), None, *cursor.span()))
