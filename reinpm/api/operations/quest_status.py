"""Count a quest's items."""

from reinpm.api.context import Context
from reinpm.api.declaring import operation
from reinpm.quest import moves


@operation("reads", needs=("check",))
def quest_status(context: Context) -> moves.Progress:
    """Count the items that are to do, in review and passed."""
    return moves.progress(context.cwd)
