"""Step a program, keeping nothing."""

from collections.abc import Mapping
from typing import Annotated

from reinpm.api.context import Context
from reinpm.api.declaring import About, operation
from reinpm.api.parameters import Entry, Inputs, ProgramWord
from reinpm.base.errors import ReinError
from reinpm.language.steps import Failed, Step
from reinpm.runs.launch import launch


@operation("reads", stepping=True)
def step(
    context: Context,
    name: ProgramWord = None,
    *,
    inputs: Inputs = None,
    answers: Annotated[
        Mapping[str, object] | None, About("Every answer so far, by key.", "--answer KEY=VALUE")
    ] = None,
    entry: Entry = None,
) -> Step:
    """Give a program's next step for the answers so far. Nothing is kept between calls."""
    try:
        runnable = context.on(name, lambda workspace, program: launch(workspace, program, entry))
    except ReinError as refusal:
        return Failed(refusal, answers or {})
    return runnable.step(inputs or {}, answers or {}, context.hints)
