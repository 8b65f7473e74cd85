"""Watch what pnpm unpacks, so that a package past a limit is stopped while it still grows."""

from reinpm.base.limits import check_package_size
from reinpm.system.files import file_sizes
from scopes.files import listing


class Unpacking:
    """The packages that pnpm is laying out in one project."""

    def __init__(self, project: str) -> None:
        self._slots = f"{project}/node_modules/.pnpm"
        self._counts: dict[str, int] = {}
        self._done: set[str] = set()

    def check(self) -> None:
        """Refuse one that is too large. One that has files, and has stopped growing, is done."""
        for slot in set(listing(self._slots)) - self._done:
            sizes = file_sizes(f"{self._slots}/{slot}")
            name = slot[: slot.find("@", 1)].replace("+", "/")
            check_package_size(f"`{name}`", len(sizes), sum(sizes))
            if sizes and self._counts.get(slot) == len(sizes):
                self._done.add(slot)
            self._counts[slot] = len(sizes)
