"""Take a quest's next item."""

import os
from typing import Annotated, Any, NamedTuple

from reinpm.api.context import Context
from reinpm.api.declaring import About, operation
from reinpm.quest import moves


class Turn(NamedTuple):
    given: moves.Judged | None  # None once nothing is left to do
    counts: dict[str, int]

    def to_json(self) -> dict[str, Any] | None:
        if self.given is None:
            return None
        item, findings = self.given.item, self.given.report.to_json()["findings"]
        return {"name": item.name, "path": item.path, "findings": findings}


@operation("changes")
def quest_next(
    context: Context,
    *,
    agent: Annotated[
        str | None,
        About(
            "Who asks, so that each agent gets its own item. By default, the calling process.",
            "--agent NAME",
        ),
    ] = None,
) -> Turn:
    """Give one item to repair, root causes first."""
    agent = agent or os.environ.get("REIN_AGENT") or f"process {os.getppid()}"
    given = moves.next_item(context.cwd, agent)
    return Turn(given, given.counts if given else moves.progress(context.cwd).counts)
