"""Choose the item to give an agent: root causes first, and not one that another has in hand."""

from collections import Counter

from reinpm.quest.items import Item, Items
from reinpm.quest.outline import calls_in

CLAIM_SECONDS = 15 * 60
# After this many failed submissions an item goes to the back, so that it holds up no other.
PATIENCE = 3


def choose(items: Items, agent: str, now: float) -> Item | None:
    todo = [item for item in items.values() if item.state == "todo"]
    names = {f"@{item.name}" for item in todo}
    needs = {
        item.path: (names & calls_in(item.scanned.outline.parts.values()).keys())
        - {f"@{item.name}"}
        for item in todo
    }
    callers = Counter(name for needed in needs.values() for name in needed)

    def rank(item: Item) -> tuple[object, ...]:
        waits = bool(needs[item.path])
        held = now - item.claimed < CLAIM_SECONDS
        return (
            waits and not item.scanned.rules,  # nothing in it needs repair but what it calls
            item.failures // PATIENCE,
            waits,
            held and item.agent != agent,
            not (held and item.agent == agent),
            item.claimed if held else 0,
            -callers[f"@{item.name}"],
            item.name,
        )

    return min(todo, key=rank, default=None)
