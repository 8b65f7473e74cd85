"""Give the programs above one."""

from typing import Annotated, Any, NamedTuple

from reinpm.analysis import dependencies
from reinpm.analysis.dependencies import Chain
from reinpm.api.context import Context
from reinpm.api.declaring import About, operation
from reinpm.base.errors import listed


class Chains(NamedTuple):
    chains: list[Chain]
    long: bool

    def to_json(self) -> list[Any]:
        return [chain.to_json() if self.long else chain.names for chain in self.chains]


@operation("reads")
def why(
    context: Context,
    name: Annotated[str, About("The local name of the program that is called.", "NAME", "name")],
    *,
    long: Annotated[
        bool, About("In JSON, give each chain as {names, missing, override}.", "-l --long")
    ] = False,
) -> Chains:
    """Give the shortest chain of calls to a program, from each visible one that reaches it."""
    chains = context.read(lambda workspace: dependencies.why(workspace, name))
    if lacking := [chain.names[0] for chain in chains if chain.missing]:
        context.reporter.notice(f"`{name}` is missing for {listed(lacking)}")
    if not chains:
        context.reporter.notice(f"no visible program calls `{name}`")
    return Chains(chains, long)
