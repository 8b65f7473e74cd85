"""The error that users see: what failed, why, and what to type next."""

import os
from collections.abc import Iterable
from itertools import islice

_MOST_LISTED, _LONGEST_WORD = 40, 4096


class ReinError(Exception):
    """`message` says what failed and why, and may span lines. `hint` says what to do."""

    def __init__(self, message: str, hint: str | None = None) -> None:
        super().__init__(f"{message}\nhint: {hint}" if hint else message)
        self.message = message
        self.hint = hint


def explained(failure: OSError) -> ReinError:
    """What the system refused, in a user's words."""
    try:
        os.getcwd()
    except FileNotFoundError:
        return ReinError("the working directory no longer exists", "change to one that does")
    where = f"{failure.filename}: " if failure.filename else ""
    hint = "check that the path is there, that you may use it, and that its disk has room"
    return ReinError(f"{where}{failure.strerror or failure}", hint if where else None)


def nearest(word: str, known: Iterable[str]) -> str | None:
    """A question that offers the known words closest to a mistyped one, if any is close."""
    from difflib import get_close_matches

    close = get_close_matches(word[:100], list(known))
    return f"did you mean {listed(close, 'or')}?" if close else None


def listed(words: Iterable[str], conjunction: str = "and", quote: str = "`") -> str:
    """Words as in a sentence: `a`, `b` and `c`. A very long list is cut short."""
    quoted = [f"{quote}{word[:_LONGEST_WORD]}{quote}" for word in islice(words, _MOST_LISTED + 1)]
    if len(quoted) > _MOST_LISTED:
        quoted[-1] = "more"
    *most, last = quoted or ["nothing"]
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def counted(number: int, noun: str) -> str:
    """`1 program`, `2 programs`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
