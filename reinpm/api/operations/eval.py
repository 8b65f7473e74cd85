"""Evaluate one function."""

from collections.abc import Mapping
from typing import Annotated

from reinpm.api.context import Context
from reinpm.api.declaring import About, operation
from reinpm.api.parameters import FunctionName, ProgramAside
from reinpm.language.inspection import Evaluation
from reinpm.runs.launch import launch


@operation("reads", needs=("step",), stepping=True)
def evaluate(
    context: Context,
    name: ProgramAside = None,
    function: FunctionName = None,
    *,
    values: Annotated[
        Mapping[str, object] | None, About("Parameters and answers, by name.", "--set NAME=VALUE")
    ] = None,
) -> Evaluation:
    """Evaluate one function, and do not follow its hand-off."""
    runnable = context.on(name, lambda workspace, program: launch(workspace, program, function))
    return runnable.evaluate(values or {})
