"""End a run for good."""

from reinpm.api.operations.stop import Stopped, stop
from reinpm.cli import output
from reinpm.cli.declared import prints


@prints(stop, "rein stop k7mq2x")
def command(stopped: Stopped) -> None:
    output.say(f"stopped {stopped.run}")
