"""End a saved run."""

from typing import Any

from reinpm.api.context import Context
from reinpm.api.declaring import operation
from reinpm.api.parameters import RunId
from reinpm.runs.saved import runs_around


@operation("reads", needs=("step",), stepping=True)
def stop(context: Context, run_id: RunId) -> dict[str, Any]:
    """End a run before its end."""
    return runs_around(context.cwd).stop(run_id)
