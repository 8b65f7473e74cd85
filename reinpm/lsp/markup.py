"""Write hovers and documentation for a client. A program's own words stay text."""

import re
from collections.abc import Sequence

from lsprotocol import types

from reinpm.assist.hover import Hover
from reinpm.base.text import escaped

# A plain code span is kept. Any mark outside one could start a link, an image or a tag.
_MARK = r"(?<![`\\])(`[^`\n]+`)(?!`)|([\\`*\[\]<>#~&|]|(?<![^\W_])_)"


def of_hover(hover: Hover, formats: Sequence[types.MarkupKind] | None) -> types.MarkupContent:
    if types.MarkupKind.Markdown not in (formats or ()):
        facts = "\n".join(f"{label}: {value}" for label, value in hover.facts)
        return _content(types.MarkupKind.PlainText, hover.code, hover.text, facts)
    facts = "  \n".join(f"{label}: {_literal(value)}" for label, value in hover.facts)
    fence = _fence(hover.code, 3)
    text = re.sub(_MARK, lambda match: match[1] or f"\\{match[2]}", hover.text)
    return _content(types.MarkupKind.Markdown, f"{fence}rein\n{hover.code}\n{fence}", text, facts)


def _content(kind: types.MarkupKind, *paragraphs: str) -> types.MarkupContent:
    return types.MarkupContent(kind, escaped("\n\n".join(filter(None, paragraphs))))


def _literal(value: str) -> str:
    fence, line = _fence(value, 1), " ".join(value.split())
    return f"{fence} {line} {fence}" if "`" in value else f"`{line}`"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
