"""Describe one function."""

from reinpm.analysis.inspecting import inspect
from reinpm.api.context import Context
from reinpm.api.declaring import operation
from reinpm.api.parameters import FunctionName, ProgramAside
from reinpm.language.inspection import Description, description_of


@operation("reads")
def describe(
    context: Context, name: ProgramAside = None, function: FunctionName = None
) -> Description:
    """Give a function's description and parameters."""
    unit = context.on(name, lambda workspace, program: inspect(workspace, program, function))
    return description_of(unit)
