"""The operations that change a scope. None passes flags to pnpm, so none can run a script."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from reinpm.api.declaring import Operation, Parameter
from reinpm.base.errors import ReinError

if TYPE_CHECKING:
    from reinpm.api.context import Session

GLOBALLY = Parameter("Use the user scope, not the project's.", ("boolean",))
LATEST = Parameter("Go past the range, to the newest release.", ("boolean",))
_FORCE = Parameter(
    "Go ahead though it breaks another program or replaces edits, which are saved first.",
    ("boolean",),
)


def _install(
    session: "Session", sources: Sequence[str] = (), name: str | None = None, **options: Any
) -> Any:
    from reinpm.install.install import install
    from reinpm.install.restore import restore

    cwd, reporter = os.getcwd(), session.reporter
    if sources or name is not None:
        return _changes(install(cwd, sources, name=name, **options, reporter=reporter))
    done = restore(cwd, **options, reporter=reporter)
    return _changes(done.changes) | {"restored": [*(s.path for s in done.scopes), *done.folders]}


def _uninstall(session: "Session", names: Sequence[str], **options: bool) -> Any:
    from reinpm.install.uninstall import uninstall

    if not names:
        raise ReinError("`names` is empty", "name the programs to remove")
    return _changes(uninstall(os.getcwd(), names, **options, reporter=session.reporter))


def _update(session: "Session", names: Sequence[str] = (), **options: bool) -> Any:
    from reinpm.install.update import update

    return _changes(update(os.getcwd(), names, **options, reporter=session.reporter))


def _changes(changes: Iterable[object]) -> dict[str, list[str]]:
    return {"changes": [str(change) for change in changes]}


OPERATIONS = {
    "install": Operation(
        "Install programs, all or none. With no sources, restore the scope from its lock file.",
        _install,
        {
            "sources": Parameter(
                "Each an npm package, owner/repo on GitHub, a git or tarball URL, or ./folder.",
                ("array",),
            ),
            "name": Parameter("The local name for a single source, as `--as` gives it."),
            "globally": GLOBALLY,
            "force": _FORCE,
        },
        "changes",
    ),
    "uninstall": Operation(
        "Remove installed programs, unless another program needs them or they hold edits.",
        _uninstall,
        {
            "names": Parameter("The programs to remove.", ("array",), required=True),
            "globally": GLOBALLY,
            "force": _FORCE,
        },
        "changes",
    ),
    "update": Operation(
        "Move installed programs to the newest releases that their ranges and refs allow.",
        _update,
        {
            "names": Parameter("The programs to update; by default, all of them.", ("array",)),
            "globally": GLOBALLY,
            "latest": LATEST,
            "force": _FORCE,
        },
        "changes",
    ),
}
