"""The one place where locked packages get their files."""

import os
from collections.abc import Sequence

from reinpm.install.layout import Layout
from reinpm.install.local_sources import Relocation, stand_ins
from reinpm.install.project import Wanted, write_project
from reinpm.pnpm.driver import Pnpm
from scopes.lockfile import Lock
from scopes.walks import reachable


def supply(
    lock: Lock, keys: Sequence[str], installed: Layout, work: str, pnpm: Pnpm, failed: str
) -> dict[str, str]:
    """Fetch some packages below the folder `work`, and return the path of each.

    An optional package that does not fit this machine is left out.
    """
    return _by_pnpm(lock, keys, installed, f"{work}/pnpm", pnpm, failed) if keys else {}


def _by_pnpm(
    lock: Lock, keys: Sequence[str], installed: Layout, project: str, pnpm: Pnpm, failed: str
) -> dict[str, str]:
    def needed_beside(key: str) -> list[str]:
        # pnpm checks a folder against its bindings, and an install script may use them.
        is_folder = "@file:" in key and lock.package(key).directory
        return list(lock.bindings(key).values()) if is_folder or pnpm.flags.runs_scripts else []

    fetching = list(reachable(keys, needed_beside))
    asked, beside = set(keys), set(fetching[len(keys) :])
    # A copy that is asked for may be the damaged one, so only a tarball can stand in for it.
    names = [
        name
        for name, key in lock.bindings(None).items()
        if key in beside or (key in asked and not lock.package(key).directory)
    ]
    relocation = Relocation(installed.project, project, stand_ins(installed, lock, names))
    part = relocation.there(lock.for_fetching(fetching))
    wanted = {name: Wanted(root.section, root.specifier) for name, root in part.roots.items()}
    write_project(project, wanted, part)
    pnpm.install(project, failed, frozen=True)
    links = {key: f"{project}/node_modules/{n}" for key, n in zip(keys, part.roots, strict=False)}
    return {key: os.path.realpath(link) for key, link in links.items() if os.path.isdir(link)}
