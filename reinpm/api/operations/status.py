"""Look at a saved run."""

from reinpm.api.context import Context
from reinpm.api.declaring import operation
from reinpm.api.parameters import RunId
from reinpm.runs.run import RunStep


@operation("reads", needs=("step",), stepping=True)
def status(context: Context, run_id: RunId) -> RunStep:
    """Give the step that a run waits on, or its final one."""
    return context.runs.status(run_id)
