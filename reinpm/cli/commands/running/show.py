"""Print a program's manifest and source."""

from reinpm.analysis.showing import Shown, as_text
from reinpm.api.operations.show import show
from reinpm.cli import output
from reinpm.cli.declared import prints


@prints(show, "rein show release")
def command(shown: Shown) -> None:
    output.say(as_text(shown))
