"""Put a staged `npm/` in place in one step, and clear up after a change that was killed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

from reinpm.system.exchange import exchange
from reinpm.system.files import remove_tree
from scopes.locations import RETIRED_NPM

STAGE_PREFIX = ".npm-stage-"

_REMOVERS = 4


@contextmanager
def stage_beside(live: str) -> Iterator[str]:
    """A free path at the depth of `live`, where relative links hold. It is cleared afterwards."""
    # Never the same twice: the pnpm of a killed change may not be dead yet.
    stage = f"{os.path.dirname(live)}/{STAGE_PREFIX}{os.urandom(4).hex()}"
    try:
        yield stage
    finally:
        _clear(stage)


def swap(stage: str, live: str) -> None:
    """Make the stage live. What was live, if anything, is then at the stage's path."""
    if not os.path.lexists(live):
        os.rename(stage, live)
    elif not exchange(stage, live):
        # Readers look for the retired folder when there is no live one.
        retired = f"{os.path.dirname(live)}/{RETIRED_NPM}"
        try:
            os.rename(live, retired)
            os.rename(stage, live)
            os.rename(retired, stage)
        finally:
            _settle_retired(live)


def leftovers(live: str) -> list[str]:
    """What changes that are running, or were killed, have put beside a live folder."""
    folder = os.path.dirname(live)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [f"{folder}/{n}" for n in names if n.startswith(STAGE_PREFIX) or n == RETIRED_NPM]


def recover(live: str) -> None:
    """Undo or finish a change that was killed. Only the holder of the scope's lock may."""
    _settle_retired(live)
    for path in leftovers(live):
        remove_tree(path)


def _clear(stage: str) -> None:
    """Remove a stage. That is mostly waiting for the disk, so a large one is shared out."""

    def remove(names: list[str]) -> None:
        for name in names:
            remove_tree(f"{slots}/{name}")

    slots = f"{stage}/node_modules/.pnpm"
    names = os.listdir(slots) if os.path.isdir(slots) and os.path.realpath(slots) == slots else []
    shares = [names[first::_REMOVERS] for first in range(_REMOVERS)] if len(names) > 32 else []
    removers = [Thread(target=remove, args=[share]) for share in shares]
    for remover in removers:
        remover.start()
    for remover in removers:
        remover.join()
    remove_tree(stage)


def _settle_retired(live: str) -> None:
    retired = f"{os.path.dirname(live)}/{RETIRED_NPM}"
    if not os.path.isdir(retired):
        return
    if not os.path.lexists(live):
        os.rename(retired, live)
        return
    with stage_beside(live) as trash:  # half removed, it must not pass for a whole one
        os.rename(retired, trash)
