"""`rein verify`."""

import os

import click

from reinpm.cli import output
from reinpm.cli.changing import REPORTER
from reinpm.cli.options import example, global_option, json_option


@click.command(epilog=example("rein verify", "rein verify -g --json"))
@global_option
@json_option
def command(globally: bool, as_json: bool) -> None:
    """List the files of installed programs that were changed, added or lost; exit 1 if any."""
    from reinpm.install.verify import verify

    found = verify(os.getcwd(), globally=globally, reporter=REPORTER)
    output.progress("")
    if as_json:
        output.emit([difference._asdict() for difference in found])
    elif found:
        output.table((each.program, each.change, each.file or "") for each in found)
    else:
        output.say("every installed program is as it was fetched")
    if not as_json and any(each.change in ("missing", "drifted") for each in found):
        output.notice(f"`rein install{' -g' * globally}` mends what is missing or has drifted")
    raise SystemExit(1 if found else 0)
