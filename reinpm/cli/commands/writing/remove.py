"""Drop a binding."""

from reinpm.api.operations.remove import Removed, remove
from reinpm.cli import output
from reinpm.cli.declared import prints


@prints(remove, "rein remove sign-off")
def command(result: Removed) -> None:
    for name in result.removed:
        output.say(f"removed @{name}")
