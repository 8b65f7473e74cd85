"""How long work tells its caller what it is doing, without printing."""

from collections.abc import Callable
from typing import NamedTuple


def _ignore(text: str) -> None:
    pass


class Reporter(NamedTuple):
    """`progress` is what is being waited for, and passes; a `notice` is worth keeping."""

    progress: Callable[[str], None] = _ignore
    notice: Callable[[str], None] = _ignore

    def without_repeats(self) -> "Reporter":
        """The same, but each notice is given once, from whichever thread."""
        told: dict[str, object] = {}

        def notice(text: str) -> None:
            if told.setdefault(text, mine := object()) is mine:
                self.notice(text)

        return self._replace(notice=notice)


SILENT = Reporter()
