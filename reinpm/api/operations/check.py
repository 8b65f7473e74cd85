"""Check programs, and mend what can be mended."""

import os
from functools import partial
from typing import TYPE_CHECKING, Annotated

from reinpm.analysis.checking import Report
from reinpm.analysis.workspace import Workspace
from reinpm.api.context import Context
from reinpm.api.declaring import About, operation
from reinpm.base.errors import WrongUsage
from resolver.binding import Copy
from scopes.catalog import Program

if TYPE_CHECKING:
    from reinpm.authoring.rewriting.fixing import Mended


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
    deny_deprecated: Annotated[bool, About("Fail each `@` reference and default import.")] = False,
    fix: Annotated[bool, About("Apply the fixes that keep the meaning.", needs="write")] = False,
    unsafe: Annotated[
        bool, About("Also those that change a key or a text.", needs="write")
    ] = False,
    diff: Annotated[bool, About("Show the fixes, and write nothing.", needs="write")] = False,
    edits: bool = True,
) -> Report:
    """Apply every rule to a program and to all that it calls.

    The verdict is PASS, REVIEW or FAIL, and each finding has its fix. Only FAIL stops a run.
    """
    if all and name is not None:
        raise WrongUsage("give PROGRAM or `--all`, not both")
    if unsafe and not (fix or diff):
        raise WrongUsage("`--unsafe` goes with `--fix` or `--diff`")
    # The command line always says which; any other caller that names nothing means all.
    programs = partial(_programs, context, name, everything=name is None if all is None else all)

    def mend(workspace: Workspace) -> "Mended":
        from reinpm.authoring.rewriting.fixing import fix_programs

        chosen = programs(workspace)
        return fix_programs(workspace, chosen, unsafe=unsafe, deny_deprecated=deny_deprecated)

    def read(workspace: Workspace) -> Report:
        chosen = programs(workspace)
        report = workspace.check(chosen, deny_deprecated=deny_deprecated)
        if not (edits and report.findings):
            return report
        from reinpm.authoring.rewriting.fixing import with_edits

        return report._replace(findings=with_edits(workspace, chosen, report.findings))

    fixed = None
    if fix or diff:
        from reinpm.authoring.rewriting.writing import carry_out

        context.require("write")
        mended = context.read(mend)
        fixed = carry_out(mended.rewrite, mended.left_out, context.cwd, diff=diff)
    return context.read(read)._replace(strict=strict, fixed=fixed)


def _programs(
    context: Context, name: str | None, workspace: Workspace, *, everything: bool
) -> list[Program | Copy]:
    if everything:
        return [*workspace.catalog.visible()]
    if name and name.endswith(".rein") and not workspace.catalog.find(name):
        context.require("load")
        path = context.path(name)
        if os.path.isfile(path) or path in context.unsaved:
            return [workspace.program_of(path)]
    return [context.program(workspace, name)]
