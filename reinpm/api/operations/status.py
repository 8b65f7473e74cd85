"""Look at a saved run."""

from reinpm.api.context import Context
from reinpm.api.declaring import operation
from reinpm.api.parameters import RunId
from reinpm.runs.saved import RunStep, runs_around


@operation("reads", needs=("step",), stepping=True)
def status(context: Context, run_id: RunId) -> RunStep:
    """Give the step that a run waits on."""
    return runs_around(context.cwd).status(run_id)
