"""A run of format 1: one JSON file, which holds only the answers so far."""

from functools import partial
from typing import NamedTuple

from reinpm.system.state import Format, restored


class OldRun(NamedTuple):
    name: str
    project: str
    started: str
    bundle: str
    inputs: dict[str, object]
    answers: dict[str, object]  # in the order in which they were given
    kind: str  # of the step that waits
    key: str


_FORMAT = Format("run", 1, partial(restored, OldRun), "stop the run, and start it again")


def read(path: str) -> OldRun | None:
    """None if there is no such file."""
    return _FORMAT.read(path)
