"""Show a program."""

from reinpm.analysis import showing
from reinpm.api.context import Context
from reinpm.api.declaring import operation
from reinpm.api.parameters import ProgramWord


@operation("reads")
def show(context: Context, name: ProgramWord = None) -> showing.Shown:
    """Give a program's manifest, the names of its other files, and its code, entry first."""
    return context.on(name, showing.show)
