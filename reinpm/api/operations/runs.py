"""List saved runs."""

from typing import Annotated

from reinpm.api.context import Context
from reinpm.api.declaring import About, operation
from reinpm.base.errors import WrongUsage, counted
from reinpm.runs import sweeping
from reinpm.runs.journal import RunRow, UnreadableRun
from reinpm.runs.store import Store


@operation("reads", needs=("step",))
def runs(
    context: Context,
    *,
    all: Annotated[bool, About("Add the runs that have ended.", "-a --all")] = False,
    clear: Annotated[
        bool, About("Remove the runs that have ended, and list those.", needs="write")
    ] = False,
) -> list[RunRow | UnreadableRun]:
    """List this project's waiting runs, the oldest first."""
    store = Store(context.cwd)
    rows: list[RunRow | UnreadableRun]
    if clear:
        if all:
            raise WrongUsage("`--clear` removes only ended runs, so it does not go with `--all`")
        rows = [*sweeping.clear(store)]
        context.reporter.notice(f"removed {counted(len(rows), 'ended run')}")
    else:
        sweeping.sweep(store, daily=not all)
        rows = list(store.everything() if all else store.waiting())
    return sorted(rows, key=lambda row: row.started if isinstance(row, RunRow) else "")
