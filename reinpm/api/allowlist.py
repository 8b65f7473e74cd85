"""Which capabilities a host or a shell may use."""

from collections.abc import Iterable
from typing import NamedTuple

from reinpm.api.table import OPERATIONS
from reinpm.base.errors import ReinError, listed, nearest

SHELL_VERBS = ("load", "compile", "run")
CAPABILITIES = (*OPERATIONS, *SHELL_VERBS)


class Allowlist(NamedTuple):
    """What only reads this machine, with what `--allow` added, less what `--deny` removed."""

    added: frozenset[str] = frozenset()
    removed: frozenset[str] = frozenset()

    def allows(self, capability: str) -> bool:
        by_default = capability in SHELL_VERBS or OPERATIONS[capability].reach == "reads"
        return (by_default or capability in self.added) and capability not in self.removed

    def require(self, capability: str) -> None:
        if capability in self.removed:
            message = f"the capability `{capability}` is denied by `--deny {capability}`"
            raise ReinError(message, f"start rein with `--allow {capability}` in its place")
        if not self.allows(capability):
            message = f"the capability `{capability}` is not allowed"
            raise ReinError(message, f"start rein with `--allow {capability}`")


def capabilities_in(lists: Iterable[str]) -> frozenset[str]:
    """The names in the comma-separated values of a repeated flag."""
    names = [name for each in lists for name in each.replace(",", " ").split()]
    for name in names:
        if name not in CAPABILITIES:
            raise unknown_capability(name)
    return frozenset(names)


def unknown_capability(name: str) -> ReinError:
    hint = nearest(name, CAPABILITIES) or f"the capabilities are {listed(CAPABILITIES)}"
    return ReinError(f"`{name}` is not a capability", hint)
