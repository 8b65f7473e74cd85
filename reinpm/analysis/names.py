"""The files of one program, linked, so that their names can be resolved."""

from reinpm.analysis.audit import functions_of
from reinpm.analysis.workspace import Workspace
from reinpm.language.units import Unit
from resolver.binding import Copy
from resolver.closure import Closure, ProgramFile


def linked_units(workspace: Workspace, copy: Copy) -> dict[str, Unit]:
    """Each file of a program by its name, joined to its targets and they to their structs."""
    gate = workspace.review_gate
    own = functions_of(gate, copy)
    targets = [hop.target for each in own for hop in gate.walker.hops(each) if hop.target]
    files: dict[ProgramFile, None] = dict.fromkeys([*own, *targets])
    gate.connect(Closure(dict(files), [], {}))
    return {each.name: unit for each in own if (unit := gate.loader.unit(each))}
