"""Give the programs below one."""

from reinpm.analysis import dependencies
from reinpm.api.context import Context
from reinpm.api.declaring import operation
from reinpm.api.parameters import ProgramWord


@operation("reads")
def tree(context: Context, name: ProgramWord = None) -> dependencies.Branch:
    """Give the programs that a program can reach, with the missing ones marked."""
    return context.on(name, dependencies.tree)
