"""Put a program and all that it calls in one file."""

from reinpm.api.operations.bundle import Bundled, bundle
from reinpm.base.errors import counted
from reinpm.cli import output
from reinpm.cli.declared import prints


@prints(bundle, "rein bundle release -o release.rein", "rein run release.rein")
def command(bundled: Bundled) -> None:
    output.say(f"bundled {counted(bundled.programs, 'program')} into {bundled.file}")
