"""Show which programs need a program."""

from reinpm.api.operations.why import Chains, why
from reinpm.cli import output
from reinpm.cli.declared import prints


@prints(why, "rein why changelog")
def command(found: Chains) -> None:
    output.table(
        (" → ".join(names) + (" (missing)" if missing else ""),) for names, missing in found.chains
    )
