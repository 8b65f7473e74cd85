"""Copy a live `npm/` to a stage in the background, and tell later what has changed in either."""

import os
import re
import stat
from threading import Thread

from reinpm.install.inventory import Inventory
from reinpm.system.files import Stamp, Stamps, mirror, stamp_of, unshare, write_file
from scopes.receipt import COMMITTED

# pnpm rewrites its records and command shims in place: through a hard link, the live ones too.
_WRITTEN_IN_PLACE = re.compile(r"/node_modules/(\.[^/]+|\.pnpm/lock\.yaml|(.*/)?\.bin/[^/]+)")
# Where a change expects folders and files of its own, a link would lead it out of the stage.
_WRITTEN_THROUGH = re.compile(
    r"/node_modules(/[.@][^/]*|/\.rein/.*|/\.pnpm/[^/]+(/node_modules(/[.@][^/]*)?)?)?"
)


class Snapshot:
    """Copying begins at once, so that it is done by the time that the sources are fetched."""

    def __init__(self, live: str, stage: str) -> None:
        self._live, self._stage = live, stage
        # Taken before a plan reads those files, so that no change to them is missed.
        self._first = {part: stamp_of(live + part) for part in ("", *(f"/{n}" for n in COMMITTED))}
        self._stamps: Stamps = {}
        self._copies: dict[str, list[Stamp | None]] = {}
        self._outcome: Inventory | Exception
        self._thread = Thread(target=self._take)
        self._thread.start()

    def wait(self) -> None:
        """Wait until the copy is made, or has failed."""
        self._thread.join()

    @property
    def inventory(self) -> Inventory:
        """What the live folder held, once it is copied."""
        self.wait()
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome

    def is_stale(self) -> bool:
        """Whether the live folder has changed since the copy began."""
        self.wait()
        moved = any(stamp_of(self._live + part) != stamp for part, stamp in self._first.items())
        vanished = isinstance(self._outcome, FileNotFoundError)  # under the copy
        return moved or vanished or self.differs_from(self._live)

    def differs_from(self, folder: str) -> bool:
        """Whether what was live, now at this path, has changed. A new file changes its folder."""
        return any(stamp_of(folder + part) != stamp for part, stamp in self._stamps.items())

    def is_untouched(self, package: str) -> bool:
        """Whether a staged package is still the copy that was made of the live one."""
        copied = self._copies.get(package)
        return bool(copied) and copied == self._staged(package, self.inventory)

    def _take(self) -> None:
        try:
            self._copy()
            self._outcome = inventory = Inventory(self._live)
            self._copies = {each: self._staged(each, inventory) for each in inventory.present}
        except Exception as failure:
            self._outcome = failure

    def _copy(self) -> None:
        if not os.path.isdir(self._live):
            os.mkdir(self._stage)
            return
        self._stamps = mirror(self._live, self._stage)
        for part, (_, _, mode, _) in self._stamps.items():
            if stat.S_ISLNK(mode) and _WRITTEN_THROUGH.fullmatch(part):
                os.unlink(self._stage + part)
            elif _WRITTEN_IN_PLACE.fullmatch(part):
                unshare(self._stage + part)
        # Their own copies: git and editors write these in place, and they may be links.
        for name in COMMITTED:
            if os.path.isfile(f"{self._live}/{name}"):
                with open(f"{self._live}/{name}", "rb") as file:
                    write_file(f"{self._stage}/{name}", file.read())

    def _staged(self, package: str, inventory: Inventory) -> list[Stamp | None]:
        return [stamp_of(f"{self._stage}/{package}/{path}") for path in inventory.present[package]]
