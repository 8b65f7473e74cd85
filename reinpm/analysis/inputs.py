"""Tell what inputs a program takes, with as little parsing as will do."""

import os
import re

from reinpm.analysis.program_files import read_source
from reinpm.analysis.workspace import Workspace
from resolver.binding import Copy
from resolver.closure import entry_of
from scopes.catalog import Program
from scopes.files import Unreadable

_NO_PARAMETER = re.compile(r"^export default (?:async )?function \w+\(\)", re.MULTILINE)


def inputs_of(workspace: Workspace, program: Program) -> dict[str, str]:
    """The description of each input, by name. A broken program may seem to take none."""
    if program.warning or program.manifest.kind == "skill":
        return {}
    entry = entry_of(Copy(program, os.path.realpath(program.path)))
    try:
        text = read_source(entry.copy, entry.name, workspace.unsaved)
    except Unreadable:
        return {}
    if text is None or _NO_PARAMETER.search(text):
        return {}
    from reinpm.language.units import Unit

    parsed = workspace.parses.parsed(entry)
    unit: Unit | None = Unit(entry.name, parsed.file if parsed else None, None)
    if unit and unit.function and unit.parameters is None:  # they are a struct of another file
        unit = workspace.gate.examine(program).entry
    return {name: field.description for name, field in unit.inputs.items()} if unit else {}


def input_names(workspace: Workspace, program: Program) -> list[str]:
    return list(inputs_of(workspace, program))
