"""List saved runs."""

from typing import Any

from reinpm.api.context import Context
from reinpm.api.declaring import operation
from reinpm.runs.saved import runs_around


@operation("reads", needs=("step",), stepping=True)
def runs(context: Context) -> list[dict[str, Any]]:
    """List the live runs of this project."""
    return runs_around(context.cwd).live()
