"""`rein agent-context`"""

import click

from reinpm.api.operations.agent_context import context_of, summaries
from reinpm.cli import output
from reinpm.cli.options import example, with_catalog


@click.command(epilog=example("rein agent-context", "rein agent-context --format json"))
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json"]),
    default="text",
    help="With json, print the text as `context`, beside the list of `programs`.",
)
def command(form: str) -> None:
    """Print what programs are, how to step one, and a line for each that is visible from here.

    With no programs, the text is empty.
    """
    programs = with_catalog(summaries)
    context = context_of(programs)
    if form == "json":
        output.emit({"context": context, "programs": [each._asdict() for each in programs]})
    elif context:
        output.say(context)
