"""List how installed programs differ from what was fetched, and from the committed files."""

from typing import Literal, NamedTuple

from reinpm.base.reporter import SILENT, Reporter
from reinpm.install.edits import Kind
from reinpm.install.inventory import Inventory
from reinpm.install.swap import stage_beside
from reinpm.install.target import live_folder, read_scope, scope_to_change
from reinpm.pnpm.driver import Pnpm
from reinpm.system.locking import folder_lock
from scopes.catalog import Catalog, read_whole
from scopes.locations import scope_at


class Difference(NamedTuple):
    """One file of a program, or with no `file`, the whole program."""

    program: str  # a dependency is `program > binding`
    file: str | None
    change: Kind | Literal["drifted"]
    path: str


def verify(cwd: str, *, globally: bool = False, reporter: Reporter = SILENT) -> list[Difference]:
    """Every difference in one scope. Only a scope with no receipt needs pnpm for this."""
    target = scope_to_change(cwd, globally)

    def read(_: Catalog) -> list[Difference]:
        contents = read_scope(scope_at(target.kind, target.path))
        modules = f"{contents.scope.npm}/node_modules"
        inventory = Inventory(contents.scope.npm)
        if inventory.unknown:
            with (
                folder_lock(target.path, reporter, f"finish changing {target.path}"),
                stage_beside(live_folder(target)) as project,
            ):
                inventory.learn(project, Pnpm(None if globally else cwd, reporter))
        found = [
            Difference(name, file, kind, f"{edits.folder}/{file}")
            for edits in inventory.edits.values()
            for name in edits.names
            for file, kind in edits.files.items()
        ]
        named = {difference.program for difference in found}
        for name in contents.specs:
            program = contents.installed(name)
            if name in contents.drifted:
                found.append(Difference(name, None, "drifted", f"{modules}/{name}"))
            elif program and program.absent and name not in named:
                found.append(Difference(name, None, "missing", program.path))
        return sorted(found, key=lambda difference: difference.program)

    return read_whole(cwd, read)
