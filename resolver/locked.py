"""Tell the sources of a lock file's packages."""

import re
from collections.abc import Mapping

from resolver.addresses import GitSource, folder_of
from resolver.identity import Source, identify
from scopes.lockfile import LINK, Lock, Package
from scopes.overrides import Overrides

_ARCHIVE = r"https://codeload\.github\.com/([^/]+/[^/]+)/tar\.gz/"


def locked_source(lock: Lock, key: str, project: str) -> Source:
    """Where the lock file of a project takes a package from."""
    package = lock.package(key)
    if package.local_source:
        return identify("", f"file:{package.local_source}", project)
    if in_git := locked_in_git(package):
        return Source("git", in_git.identity)
    reference = lock.less_peers(key).removeprefix(f"{package.name}@")
    if "://" in reference:
        return identify("", package.tarball or reference, project)
    return Source("npm", f"npm:{package.name}")


def locked_in_git(package: Package) -> GitSource | None:
    """The commit that a package is from, be it locked as a clone or as GitHub's archive."""
    archive = re.match(_ARCHIVE, package.tarball or "")
    address = f"github:{archive[1]}" if archive else package.repo
    folder = folder_of(package.path or "")
    return GitSource(address, package.commit, folder=folder) if address else None


def bound_in_git(lock: Lock, project: str, overrides: Overrides) -> Mapping[tuple[str, str], str]:
    """The identity that each package from git, by its own, means by each of its names."""
    replaced = {lock.target(name): identity for identity, name in overrides.items()}
    found = {}
    for key in (key for key in lock.closure(lock.roots) if lock.package(key).repo):
        own = locked_source(lock, key, project).identity
        for name, to in lock.bindings(key).items():
            found[own, name] = replaced.get(to) or locked_source(lock, to, project).identity
        for name, path in lock.links(key).items():
            if identity := replaced.get(LINK + path):
                found[own, name] = identity
    return found
