"""Rewrite a program to named imports."""

import os
from typing import Annotated

from reinpm.analysis.rewritten import Rewritten
from reinpm.analysis.workspace import Workspace
from reinpm.api.context import Context
from reinpm.api.declaring import About, operation
from reinpm.authoring.rewriting.imports import Migration, named_imports
from reinpm.authoring.rewriting.source import SourceCode
from reinpm.authoring.rewriting.writing import carry_out, summary


@operation("changes")
def migrate_imports(
    context: Context,
    name: Annotated[
        str | None, About("A program's folder or name, or one of its files.", "PATH", "program")
    ] = None,
    *,
    check: Annotated[bool, About("Write nothing, and name the files that would change.")] = False,
) -> Rewritten:
    """Turn a program's `@` references and default imports into named imports.

    All other bytes stay. So does a reference that no import can spell, with a warning.
    """

    def plan(workspace: Workspace) -> Migration:
        path = context.path(name or ".")
        if path.endswith(".rein") and os.path.isfile(path):
            context.require("load")
            return named_imports(SourceCode(workspace, workspace.program_of(path)))
        return named_imports(SourceCode(workspace, context.program(workspace, name)))

    rewrite, left_out = context.read(plan)
    return summary(rewrite, left_out) if check else carry_out(rewrite, left_out, context.cwd)
