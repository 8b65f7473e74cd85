"""Remove installed programs."""

from reinpm.api.changes import Changes
from reinpm.api.operations.uninstall import uninstall
from reinpm.cli.changes import print_changes
from reinpm.cli.declared import prints


@prints(uninstall, "rein uninstall triage", "rein uninstall -g release changelog")
def command(result: Changes) -> None:
    print_changes(result)
