"""Answer a saved run."""

from typing import Annotated

from reinpm.api.context import Context
from reinpm.api.declaring import About, operation
from reinpm.api.parameters import RunId
from reinpm.runs.saved import RunStep, runs_around


@operation("reads", needs=("step",), stepping=True)
def answer(
    context: Context,
    run_id: RunId,
    value: Annotated[
        object,
        About("A boolean, one of the step's `options`, or an object with a struct's fields."),
    ],
    key: Annotated[
        str | None, About("The `key` that is answered. If given, a repeated call does no harm.")
    ] = None,
) -> RunStep:
    """Answer the step that a run waits on, and get the next step.

    After a wrong value, the run waits on the same key.
    """
    return runs_around(context.cwd).answer(run_id, value, key)
