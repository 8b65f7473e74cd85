"""Find text that an agent reads and a reviewer cannot see."""

import re
from collections.abc import Iterator

from reinpm.base.text import FLAGS, UNSAFE
from resolver.findings import Diagnostic, Fault, Span, rule

HIDDEN_TEXT = rule(
    "hidden-text",
    "fail",
    "A shipped file or a description holds tag characters, direction overrides, terminal escapes "
    "or a run of invisible characters.",
    ("line-too-long",),
)

# One selector or joiner shapes what stands beside it. A run of them can only carry a message.
_SELECTOR = r"[\ufe00-\ufe0f\U000e0100-\U000e01ef]"
_INVISIBLE = r"[\u200b-\u200f\u2060-\u2064\ufeff\ufe00-\ufe0f\U000e0100-\U000e01ef]"
_HIDDEN = f"{FLAGS}|({UNSAFE}+|{_SELECTOR}{{2,}}|{_INVISIBLE}{{4,}})"


def hidden_text(text: str, where: str) -> Iterator[Diagnostic]:
    """The first hidden run on each line."""
    text = text.replace("\r\n", " \n")  # of the same length, so that offsets hold
    if text.isascii() and text.replace("\n", "").replace("\t", "").isprintable():
        return
    line_end = -1
    for match in re.finditer(_HIDDEN, text):
        if match[1] and match.start() > line_end:
            line_end = (text.find("\n", match.start()) + 1 or len(text) + 1) - 1
            point = f"U+{ord(match[1][0]):04X}"
            more = f" and {len(match[1]) - 1} more" if len(match[1]) > 1 else ""
            message = f"{where} holds hidden text: {point}{more}"
            fix = "save it with LF or CRLF line ends" if point == "U+000D" else "delete it"
            fault = Fault(HIDDEN_TEXT, message, expected="visible text", actual=point, fix=fix)
            yield Diagnostic(Span(*match.span()), fault)
