"""Make every use of a program take another source."""

from reinpm.api.operations.override import Overrides, override
from reinpm.cli import output
from reinpm.cli.changes import print_changes
from reinpm.cli.declared import Call, drives
from reinpm.cli.passing import PassingFlags, passed_flags


@drives(
    override,
    "rein override notify @acme/notify@1.0.0",
    "rein override npm:@acme/notify ../notify-fix",
    "rein override --remove notify",
    cls=PassingFlags,
)
def command(call: Call[Overrides], as_json: bool) -> None:
    """Other options go to pnpm, as with `rein install`."""
    result = call(flags=passed_flags())
    if as_json:
        output.emit(result)
    elif result.made:
        print_changes(result.made, "already overridden")
    elif result.overrides:
        rows = [
            (row.name, row.scope, row.identity, row.source, row.version or "")
            for row in result.overrides
        ]
        output.table([("name", "scope", "replaces", "with", "version"), *rows])
    else:
        output.say("no overrides")
