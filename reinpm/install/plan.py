"""What a command wants of a scope, for the transaction to carry out."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from reinpm.install.scratch import Resolved


class Plan(NamedTuple):
    """The dependencies that a scope is to have, and how to get there."""

    verb: Literal["install", "uninstall", "update", "restore"]
    subject: str  # what the verb applies to, for messages
    specs: Mapping[str, str]
    fresh: Sequence[Resolved] = ()  # to be resolved anew, whatever the lock file says
    frozen: bool = False

    @property
    def failed(self) -> str:
        return f"cannot {self.verb} {self.subject}"
