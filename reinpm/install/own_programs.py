"""Fetch the bindings of a folder program or a link, into its own `node_modules`."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from reinpm.install.standing import is_settled, leftovers
from resolver.identity import identify
from scopes.manifest import read_manifest
from scopes.walks import reachable

if TYPE_CHECKING:
    from reinpm.pnpm.driver import Pnpm


def is_link(spec: str) -> bool:
    """Whether a spec names a folder of the user's, which pnpm links and does not fetch."""
    return spec.startswith(("link:", ".", "/", "~/")) and identify("", spec, "/").kind == "link"


def unfetched(folders: Iterable[str]) -> list[str]:
    """Those of some program folders, and of the folders that they link, whose bindings lag."""
    bound: dict[str, Mapping[str, str]] = {}

    def linked(folder: str) -> list[str]:
        bound[folder] = bindings_of(folder)
        return linked_folders(folder, bound[folder])

    reached = list(reachable(map(os.path.realpath, folders), linked))
    return [
        folder
        for folder in reached
        if leftovers(folder) or (bound[folder] and not is_settled(folder, bound[folder]))
    ]


def linked_folders(folder: str, specs: Mapping[str, str]) -> list[str]:
    """The folders that some bindings of a program link to."""
    links = (identify(name, spec, folder) for name, spec in specs.items() if is_link(spec))
    return [os.path.realpath(source.identity) for source in links]


def fetch_bindings(folder: str, pnpm: "Pnpm", frozen: bool = False, force: bool = False) -> None:
    """Make a folder's `node_modules` and lock file fit its `package.json`, which stays as it is."""
    from reinpm.install.plan import Plan
    from reinpm.install.transaction import transact
    from scopes.receipt import file_bytes

    def plan() -> Plan | None:
        specs = bindings_of(folder)
        if not specs or is_settled(folder, specs):
            return None
        manifest = file_bytes(f"{folder}/package.json")
        return Plan("restore", f"the bindings of {folder}", specs, frozen=frozen, manifest=manifest)

    transact(folder, plan, pnpm, folder, force)


def bindings_of(folder: str) -> Mapping[str, str]:
    """The spec of each name that a program's author has fetched for it."""
    manifest = read_manifest(folder)
    return {**manifest.dev_dependencies, **manifest.dependencies}
