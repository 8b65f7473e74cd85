"""Check programs."""

import os
from typing import Annotated

from reinpm.analysis.checking import Report
from reinpm.analysis.workspace import Workspace
from reinpm.api.context import Context
from reinpm.api.declaring import About, operation
from reinpm.base.errors import WrongUsage


@operation("reads")
def check(
    context: Context,
    name: Annotated[
        str | None,
        About("A program's name or folder, or one of its .rein files.", "PROGRAM", "program"),
    ] = None,
    *,
    all: Annotated[bool | None, About("Check every visible program.")] = None,
    strict: Annotated[bool, About("Do not pass on REVIEW.")] = False,
) -> Report:
    """Apply every rule to a program and to all that it calls.

    The verdict is PASS, REVIEW or FAIL, and each finding has its fix. Only FAIL stops a run.
    """
    if all and name is not None:
        raise WrongUsage("give PROGRAM or `--all`, not both")
    # The command line always says which; any other caller that names nothing means all.
    everything = name is None if all is None else all

    def read(workspace: Workspace) -> Report:
        if everything:
            return workspace.check(workspace.catalog.visible())
        if name and name.endswith(".rein") and not workspace.catalog.find(name):
            context.require("load")
            path = context.path(name)
            if os.path.isfile(path) or path in context.unsaved:
                return workspace.check([workspace.program_of(path)])
        return workspace.check([context.program(workspace, name)])

    return context.read(read)._replace(strict=strict)
