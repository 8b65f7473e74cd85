"""Export a quest's passed items."""

from collections.abc import Callable
from typing import Annotated

from reinpm.api.context import Context
from reinpm.api.declaring import About, operation
from reinpm.quest import moves


@operation("changes")
def quest_export(
    context: Context,
    *,
    all: Annotated[bool, About("Give those exported before too.")] = False,
    deliver: Callable[[list[moves.Passed]], None] | None = None,
) -> list[moves.Passed]:
    """Give each newly passed item."""
    with moves.exporting(context.cwd, everything=all) as records:
        if deliver:  # if it fails, they do not count as exported
            deliver(records)
        return records
