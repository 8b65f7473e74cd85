"""`rein show`"""

import click

from reinpm.analysis import showing
from reinpm.cli import output
from reinpm.cli.options import chosen, example, json_option, program_argument, with_catalog


@click.command(epilog=example("rein show release"))
@program_argument
@json_option
def command(program: str | None, as_json: bool) -> None:
    """Print the manifest of PROGRAM, then each of its .rein files, entry first."""
    shown = with_catalog(lambda catalog: showing.show(catalog, chosen(catalog, program)))
    if as_json:
        output.emit(shown)
    else:
        output.say(showing.as_text(shown))
