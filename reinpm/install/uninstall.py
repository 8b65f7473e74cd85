"""Remove installed programs."""

from collections.abc import Sequence

from reinpm.errors import listed
from reinpm.install.changes import Change
from reinpm.install.plan import Plan
from reinpm.install.target import check_installed, scope_to_change
from reinpm.install.transaction import transact
from reinpm.pnpm.driver import Pnpm
from reinpm.reporter import SILENT, Reporter
from scopes.catalog import Shelf


def uninstall(
    cwd: str,
    names: Sequence[str],
    *,
    globally: bool = False,
    force: bool = False,
    reporter: Reporter = SILENT,
) -> list[Change]:
    """Remove all of the names or none. The folder behind a link stays."""

    def plan(shelf: Shelf) -> Plan:
        check_installed(shelf, names, "uninstall", cwd)
        specs = {name: spec for name, spec in shelf.specs.items() if name not in names}
        return Plan("uninstall", listed(names), specs)

    pnpm = Pnpm(None if globally else cwd, reporter)
    return transact(scope_to_change(cwd, globally), plan, pnpm, cwd, force)
