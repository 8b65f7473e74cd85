"""Test a program on every path."""

import os
from typing import Annotated

from reinpm.analysis.workspace import Workspace
from reinpm.api.context import Context
from reinpm.api.declaring import About, operation
from reinpm.api.parameters import ProgramWord
from reinpm.authoring.testing.cases import cases_of
from reinpm.authoring.testing.judging import Judge
from reinpm.authoring.testing.suite import Tested, run_cases
from reinpm.base import codes
from reinpm.base.errors import ReinError
from reinpm.language.units import Unit
from reinpm.runs.launch import launch
from resolver.binding import Copy
from scopes.catalog import Program


@operation("reads")
def test(
    context: Context,
    name: ProgramWord = None,
    *,
    cover: Annotated[bool, About("Fail if there is a branch that no case reaches.")] = False,
    record: Annotated[
        bool, About("First write recorded.test.toml, which takes every branch.", needs="write")
    ] = False,
) -> Tested:
    """Prove the cases in a program's *.test.toml files, on every path.

    A case that fails comes with a shortest path that shows it.
    """

    def run(workspace: Workspace, program: Program | Copy) -> Tested:
        entry, copy = launch(workspace, program).entry, workspace.copy_of(program)
        if copy.program.lone:
            message = f"{name} is one file, and tests belong to a program's folder"
            raise ReinError(codes.USAGE, message, "give the folder")
        judge = Judge(entry)
        recorded = _record(copy, entry, judge) if record else None
        tested = run_cases(entry, cases_of(copy, workspace.unsaved), judge)
        return tested._replace(program=name, cover=cover, recorded=recorded)

    return context.on(name, run)


def _record(copy: Copy, entry: Unit, judge: Judge) -> str:
    from reinpm.authoring.testing import recording
    from reinpm.system.saving import save_text, saved_bytes

    if copy.fetched:
        message = f"`{copy.program.name}` is a fetched copy or a bundle, so nothing is written"
        raise ReinError(codes.USAGE, message, "record in a clone of its source")
    path = f"{copy.place}/{recording.RECORDED_FILE}"
    before = (saved_bytes(path) or b"").strip()
    if os.path.islink(path) or (before and recording.RECORDED_HEAD.encode() not in before):
        message = f"{path} was not written by `--record`, and would be replaced"
        raise ReinError(codes.FILE_EXISTS, message, "give it another name")
    save_text(path, recording.record(entry, judge.known))
    return path
