"""`rein update`."""

import os

import click

from reinpm.cli.changing import REPORTER, force_option, print_changes
from reinpm.cli.options import complete_name, example, global_option


@click.command(epilog=example("rein update", "rein update -g --latest release"))
@click.argument("names", metavar="[NAME]...", nargs=-1, shell_complete=complete_name)
@global_option
@click.option("--latest", is_flag=True, help="Go past the range, to the newest release.")
@force_option
def command(names: tuple[str, ...], globally: bool, latest: bool, force: bool) -> None:
    """Move programs and their dependencies to the newest that their ranges and refs allow.

    With no NAME, update every installed program of the scope.
    """
    from reinpm.install.update import update

    print_changes(
        update(os.getcwd(), names, globally=globally, latest=latest, force=force, reporter=REPORTER)
    )
