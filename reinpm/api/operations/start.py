"""Start a saved run."""

from typing import TYPE_CHECKING

from reinpm.api.context import Context
from reinpm.api.declaring import operation
from reinpm.api.parameters import Inputs, ProgramWord
from reinpm.runs.launch import launch

if TYPE_CHECKING:
    from reinpm.runs.saved import RunStep


@operation("reads", needs=("step",), stepping=True)
def start(context: Context, name: ProgramWord = None, *, inputs: Inputs = None) -> "RunStep":
    """Start a run of a Rein program. Gives its first step, with the run's id as `run`.

    For a step of kind `question`, answer it; for `request`, do the `instruction` and then answer;
    for `done`, do the `instruction`.
    """
    from reinpm.runs.saved import runs_around

    return runs_around(context.cwd).start(context.on(name, launch), inputs or {})
