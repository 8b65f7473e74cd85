"""`rein why`"""

import click

from reinpm.analysis.dependencies import why
from reinpm.cli import output
from reinpm.cli.options import complete_name, example, json_option, with_catalog


@click.command(epilog=example("rein why changelog"))
@click.argument("name", shell_complete=complete_name)
@json_option
def command(name: str, as_json: bool) -> None:
    """Show the shortest chain down to NAME, from each visible program that reaches it."""
    chains = with_catalog(lambda catalog: why(catalog, name))
    if as_json:
        output.emit([chain.names for chain in chains])
    elif chains:
        output.table([" → ".join(chain.names) + " (missing)" * chain.missing] for chain in chains)
    else:
        output.notice(f"no visible program calls `{name}`")
