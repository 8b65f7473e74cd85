"""Move installed programs to newer versions."""

from reinpm.api.changes import Changes
from reinpm.api.operations.update import update
from reinpm.cli.changes import print_changes
from reinpm.cli.declared import prints


@prints(update, "rein update", "rein update -g --latest release")
def command(result: Changes) -> None:
    print_changes(result)
