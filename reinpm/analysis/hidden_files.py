"""Find hidden text in the files that a program ships: an agent may be told to read any of them."""

import re
from collections.abc import Iterator

from reinpm.language.diagnostics import Diagnostic
from reinpm.language.hidden_text import hidden_text

# Text that was taken from a PDF or a terminal is full of these. They spell nothing.
_STRAY = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029]"


def hidden_in_prose(text: str) -> Iterator[Diagnostic]:
    """The tag characters, direction overrides and invisible runs of a text that is not code."""
    if not text.isascii():
        yield from hidden_text(re.sub(_STRAY, " ", text), "this line")
