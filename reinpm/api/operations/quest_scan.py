"""Start a quest, or add to it."""

from reinpm.api.context import Context
from reinpm.api.declaring import operation
from reinpm.base.errors import listed
from reinpm.quest import moves
from reinpm.quest.items import quest_file


@operation("changes")
def quest_scan(context: Context) -> moves.Scan:
    """Make an item of each program that does not PASS.

    A second scan adds new items, and changes none.
    """
    found = moves.scan(context.cwd)
    if found.relapsed:
        again = f"to begin a new quest, delete {quest_file(context.cwd)}"
        context.reporter.notice(f"{listed(found.relapsed)} passed once, but would not now; {again}")
    return found
