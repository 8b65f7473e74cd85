"""`rein uninstall`."""

import os

import click

from reinpm.cli.changing import REPORTER, force_option, print_changes
from reinpm.cli.options import complete_name, example, global_option


@click.command(epilog=example("rein uninstall triage", "rein uninstall -g release changelog"))
@click.argument("names", metavar="NAME...", nargs=-1, required=True, shell_complete=complete_name)
@global_option
@force_option
def command(names: tuple[str, ...], globally: bool, force: bool) -> None:
    """Remove installed programs, unless another program needs them or they hold edits."""
    from reinpm.install.uninstall import uninstall

    print_changes(uninstall(os.getcwd(), names, globally=globally, force=force, reporter=REPORTER))
