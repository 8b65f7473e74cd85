"""Print what an agent should know of the programs here."""

import click

from reinpm.api.operations.agent_context import AgentContext, agent_context
from reinpm.cli import output
from reinpm.cli.declared import Call, drives


@drives(agent_context, "rein agent-context", "rein agent-context --format json")
@click.option(
    "--format",
    type=click.Choice(["text", "json"]),
    help="With json, print the text as `context`, beside the list of `programs`.",
)
def command(call: Call[AgentContext], format: str | None, as_json: bool) -> None:
    found = call()
    if as_json or format == "json":
        output.emit(found)
    elif found.context:
        output.say(found.context)
