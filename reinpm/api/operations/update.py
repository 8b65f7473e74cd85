"""Update installed programs."""

from collections.abc import Sequence
from typing import Annotated

from reinpm.api.changes import Changes
from reinpm.api.context import Context
from reinpm.api.declaring import About, operation
from reinpm.api.parameters import Force, Globally, Latest
from reinpm.install import update as updating


@operation("changes")
def update(
    context: Context,
    names: Annotated[
        Sequence[str], About("The programs to update; by default, all of them.", "NAME", "name")
    ] = (),
    *,
    globally: Globally = False,
    latest: Latest = False,
    force: Force = False,
) -> Changes:
    """Move programs and their dependencies to the newest that their ranges and refs allow."""
    return Changes(
        updating.update(
            context.cwd,
            names,
            globally=globally,
            latest=latest,
            force=force,
            reporter=context.reporter,
        )
    )
