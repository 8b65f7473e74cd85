"""Cut a file into tokens, and read the ones that hold text: docs, tags and texts."""

import re
from collections.abc import Callable
from itertools import accumulate, islice

from reinpm.language.diagnostics import ECHOES_OF_UNREAD, Unparsable
from reinpm.language.tree import Doc, Read, Tag, Text
from resolver.findings import Fault, rule

SYNTAX_ERROR = rule("syntax-error", "fail", "A file does not follow the grammar.", ECHOES_OF_UNREAD)

KEYWORDS = frozenset(
    {"import", "from", "export", "default", "function", "if", "else", "switch", "case", "return"}
    | {"boolean", "for", "while", "do", "const", "let", "var", "true", "false"}
)

# Closing marks are optional and any character is a token, so matching never backtracks.
_TOKEN = re.compile(
    r"""(\s*(?://[^\n]*\s*)*)"""
    r"""([A-Za-z_]\w*|[{}(),:;]|`[^`\\]*(?:\\.[^`\\]*)*`?|/\*.*?(?:\*/|\Z)"""
    r"""|"[^"\\\n]*(?:\\[^\n][^"\\\n]*)*"?|'[^'\\\n]*(?:\\[^\n][^'\\\n]*)*'?"""
    r"""|@[\w.-]*(?:/[\w.-]+)*|[=!]==?|&&|\|\||.|\Z)""",
    re.ASCII | re.DOTALL,
)
_IN_TEXT = re.compile(r"\\(.?)|\$\{(?:\s*(\w+)(?:\.(\w+))?\s*\})?", re.ASCII | re.DOTALL)
_TEXT_ESCAPES = {"`": "`", "\\": "\\", "$": "$", "n": "\n"}
_TAG_ESCAPES = {'"': '"', "'": "'", "\\": "\\", "n": "\n"}


def tokenize(text: str) -> tuple[list[str], list[int]]:
    """The tokens of a text and their offsets. The last token is empty."""
    parts = _TOKEN.split(text)  # "", gap, token, "", gap, token, …
    return parts[2::3], list(islice(accumulate(map(len, parts)), 1, None, 3))


def is_name(token: str) -> bool:
    return token.isidentifier() and token.isascii() and token not in KEYWORDS


def syntax_error(at: int, message: str, expected: str, actual: str, fix: str) -> Unparsable:
    return Unparsable(at, Fault(SYNTAX_ERROR, message, expected, actual, fix))


def is_doc(token: str) -> bool:
    return token.startswith("/**") and token.endswith("*/", 3)


def read_doc(token: str, at: int) -> Doc:
    """A doc comment: its text, which ends at the first tag, and its tags."""
    inner = token[3:-2]
    if "\n" not in inner and (line := inner.strip())[:1] not in ("@", "*"):
        return Doc(line, (), at)
    kept: list[str] = []
    tags: list[str] = []
    for raw in inner.split("\n"):
        line = raw.lstrip().removeprefix("*").removeprefix(" ").rstrip()
        if line.startswith("@"):
            tags.append(line.split()[0])
        elif not tags and (line or (kept and kept[-1])):
            kept.append(line)
    return Doc("\n".join(kept).strip(), tuple(tags), at)


def read_tag(token: str, at: int) -> Tag:
    if len(token) < 2 or token[-1] != token[0]:
        fix = f"close it with {token[0]} on the same line"
        raise syntax_error(at, "this tag is never closed", token[0], "the end of the line", fix)
    if "\\" not in token:
        return Tag(token[1:-1], at)
    value = re.sub(r"\\(.?)", lambda match: _escape(match, _TAG_ESCAPES, at + 1), token[1:-1])
    return Tag(value, at)


def read_text(token: str, at: int) -> Text:
    if len(token) < 2 or token[-1] != "`":
        fix = "close it with a backtick, and write a backtick inside a text as \\`"
        raise syntax_error(at, "this text is never closed", "a backtick", "the file's end", fix)
    raw = token[1:-1]
    reads = []
    if "\\" in raw or "${" in raw:
        for match in _IN_TEXT.finditer(raw):
            if match[2]:
                reads.append(Read(match[2], match[3], at + 1 + match.start(2)))
            elif match[1] is not None:
                _escape(match, _TEXT_ESCAPES, at + 1)
            else:
                raise syntax_error(
                    at + 1 + match.start(),
                    "`${…}` holds one name, or one field of an answer",
                    "`${name}` or `${answer.field}`",
                    raw[match.start() :][:20],
                    "write `${name}`, or `\\${` for the characters themselves",
                )
    return Text(raw, tuple(reads), at)


def pieces(text: Text, value_of: Callable[[Read], str]) -> list[str]:
    """The parts that a text is joined from: less its indent, with escapes and values put in."""
    first, *rest = text.raw.split("\n")
    indent = min((_indent(line) for line in rest if line.strip()), default=0)
    raw = "\n".join([first, *(line[indent:] for line in rest)])
    reads = iter(text.reads)
    parts, start = [], 0
    for match in _IN_TEXT.finditer(raw):
        parts.append(raw[start : match.start()])
        parts.append(value_of(next(reads)) if match[2] else _TEXT_ESCAPES[match[1]])
        start = match.end()
    return [*parts, raw[start:]]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _escape(match: re.Match[str], escapes: dict[str, str], base: int) -> str:
    if match[1] in escapes:
        return escapes[match[1]]
    known = " ".join(f"\\{mark}" for mark in escapes)
    message = f"`{match[0].strip()}` is not an escape"
    raise syntax_error(
        base + match.start(), message, known, match[0], "write a backslash as `\\\\`"
    )


def function_doc(text: str) -> str:
    """The doc of a file's function, found without parsing the file."""
    found, _ = tokenize(text)
    for at, token in enumerate(found):
        if is_doc(token) and found[at + 1 : at + 3] == ["export", "default"]:
            return read_doc(token, 0).text
    return ""
