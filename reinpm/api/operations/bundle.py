"""Put a program and its whole closure in one file."""

import os
from itertools import islice
from typing import Annotated, NamedTuple

from reinpm.analysis.bundles import MAX_BUNDLE_BYTES, is_bundle, write_bundle
from reinpm.analysis.parses import BUNDLE_HEAD
from reinpm.analysis.workspace import Workspace
from reinpm.api.context import Context
from reinpm.api.declaring import About, operation
from reinpm.api.outputs import write_output
from reinpm.api.parameters import ProgramWord
from reinpm.base import codes
from reinpm.base.errors import ReinError, listed
from reinpm.runs.launch import launch
from resolver.binding import Copy
from scopes.catalog import Program

_MOST_NAMED = 1000


class Bundled(NamedTuple):
    file: str
    programs: int
    left_out: list[str]  # the other files, each as `program/path`


@operation("changes")
def bundle(
    context: Context,
    name: ProgramWord = None,
    *,
    file: Annotated[str, About("Write this file.", "-o --output FILE.rein", "path")],
) -> Bundled:
    """Write a program and all that it calls as one readable file, which runs by itself.

    Only .rein files, schemas and the SKILL.md of skills go in; others, such as scripts, are named.
    """
    path = context.path(file)
    _check_destination(path)

    def pack(workspace: Workspace, program: Program | Copy) -> tuple[str, Bundled]:
        examination = launch(workspace, program).examination
        copies = examination.closure.copies
        others = (f"{copy.program.name}/{each}" for copy, each in examination.other_files())
        left_out = sorted(set(islice(others, _MOST_NAMED)))
        return write_bundle(examination), Bundled(os.path.expanduser(file), len(copies), left_out)

    text, bundled = context.on(name, pack)
    data = text.encode(errors="backslashreplace")
    if len(data) > MAX_BUNDLE_BYTES:
        message = "the bundle would be over the limit of 64 MiB"
        raise ReinError(codes.LIMIT_EXCEEDED, message, "install it instead")
    write_output(path, data, lambda before: not before or BUNDLE_HEAD.encode() in before[:40])
    if bundled.left_out:
        context.reporter.notice(f"a bundle cannot carry these files: {listed(bundled.left_out)}")
    return bundled


def _check_destination(path: str) -> None:
    """A bundle may replace a bundle, and nothing else."""
    if not path.endswith(".rein"):
        message = f"{path} does not end in .rein, so it could not be run"
        raise ReinError(codes.USAGE, message, f"use {path}.rein")
    if os.path.exists(path) and os.path.getsize(path) and not is_bundle(path):
        message = f"{path} exists and is not a bundle"
        raise ReinError(codes.FILE_EXISTS, message, "choose another name, or delete it")
