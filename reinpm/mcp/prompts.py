"""Offer each program as a prompt, with which a user tells the agent to follow it."""

from collections.abc import Mapping
from typing import NamedTuple

from reinpm.analysis.inputs import inputs_of
from reinpm.analysis.workspace import Workspace
from reinpm.api.context import Context
from reinpm.api.operations.agent_context import summary_of
from reinpm.api.operations.step import step
from reinpm.base.errors import contained
from reinpm.base.text import to_json


class Prompt(NamedTuple):
    name: str
    description: str
    inputs: Mapping[str, str]  # the description of each, by name


def prompts(context: Context) -> list[Prompt]:
    """One for each visible program that could start, if this session may list and start them."""

    def read(workspace: Workspace) -> list[Prompt]:
        return [
            Prompt(*summary, inputs_of(workspace, program))
            for program in workspace.catalog.visible()
            if not (program.warning or workspace.forbids(program))
            and (summary := summary_of(workspace, program)).name == program.name
        ]

    with contained():
        return context.read(read) if context.allows("list") and context.allows("start") else []


def prompt_text(context: Context, name: str, inputs: Mapping[str, str]) -> str:
    """It starts no run, since a client may fetch a prompt only to show it."""
    context.require("start")
    with contained():
        first = step(context, f"@{name}", inputs=inputs)
    if first.kind == "error":
        raise first.error
    arguments = to_json({"name": name, "inputs": dict(inputs)})
    return (
        f"Follow a Rein program to its end. Call the tool `rein_start` with {arguments}. "
        "I ask you to do what each step's `instruction` says. Answer each step with `rein_answer`, "
        "giving its `number` as `key`, until one is `done`."
    )
