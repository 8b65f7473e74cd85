"""Move a function, and mend every reference to it."""

from reinpm.analysis.rewritten import Rewritten
from reinpm.api.operations.mv import mv
from reinpm.cli.declared import prints
from reinpm.cli.rewrites import print_rewritten


@prints(mv, "rein mv fix ci/fix", "rein mv --diff review.rein checks/", roots=True)
def command(done: Rewritten) -> None:
    """It prints the answer keys that changed."""
    print_rewritten(done, "updated")
