"""What a host or a shell calls operations through: its allowlist, and its view of the programs."""

import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol, TypeVar

from reinpm.analysis.locate import locate, visible
from reinpm.api.allowlist import Allowlist
from reinpm.api.table import OPERATIONS
from reinpm.base.reporter import Reporter
from resolver.binding import Copy
from scopes.catalog import Catalog, Program

T = TypeVar("T")


class Reader(Protocol):
    """Runs a function on a catalog that is read afresh, so that no answer is stale."""

    def __call__(self, operation: Callable[[Catalog], T]) -> T: ...


class Session(NamedTuple):
    allowlist: Allowlist
    read: Reader
    reporter: Reporter
    loaded: Mapping[str, str] = {}  # the path of each program that the shell has loaded

    def call(self, capability: str, arguments: object) -> Any:
        """Perform an operation of the table, if it is allowed and the arguments fit."""
        self.allowlist.require(capability)
        operation = OPERATIONS[capability]
        return operation.perform(self, **operation.checked(capability, arguments))

    def on(self, word: str, operation: Callable[[Catalog, Program | Copy], T]) -> T:
        """Run a function on the program that a word means."""
        return self.read(lambda catalog: operation(catalog, self._program(catalog, word)))

    def _program(self, catalog: Catalog, word: str) -> Program | Copy:
        """A loaded program, a visible one or, with the capability `load`, one at a path."""
        if self.allowlist.allows("load"):
            return locate(catalog, os.getcwd(), self.loaded.get(word, word))
        if "/" in word or word.startswith((".", "~")) or word.endswith(".rein"):
            self.allowlist.require("load")
        return visible(catalog, word)
