"""Keep what came from a `file:` folder or tarball as it is, through changes to other programs.

At every run pnpm reads such a source afresh, and fails if it has gone.
"""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from reinpm.base import codes
from reinpm.base.errors import ReinError
from reinpm.install.project import write_specs
from reinpm.system.files import mirror, remove_tree, write_file
from resolver.identity import SourceKind, identify
from scopes.lockfile import LOCK_FILE
from scopes.manifest import read_manifest
from scopes.receipt import RECEIPT, committed_files, specs_in

_KEPT = f"{RECEIPT}/tarballs"


class StandIn(NamedTuple):
    """A source that is no longer what was installed, and a copy of it as it was."""

    lost: str
    kept: str


def local_sources(specs: Mapping[str, str], kind: SourceKind, project: str) -> dict[str, str]:
    """The path of each `file:` source of a kind."""
    sources = {n: identify(n, spec, project) for n, spec in specs.items() if spec[:5] == "file:"}
    return {name: source.identity for name, source in sources.items() if source.kind == kind}


def lost_tarballs(stage: str, specs: Mapping[str, str]) -> dict[str, StandIn]:
    """The tarballs that are gone or changed. One that changed and was not kept is refused."""
    lock, found = committed_files(stage)[1], {}
    for name, path in local_sources(specs, "tarball", stage).items():
        is_locked = os.fsencode(f"file:{os.path.relpath(path, stage)}") in lock
        if not is_locked or _matches(path, lock):
            continue
        if _matches(kept := _kept(stage, name), lock):
            found[name] = StandIn(path, kept)
        elif os.path.exists(path):
            raise ReinError(
                codes.INTEGRITY,
                f"{path} does not match its integrity hash in the lock file",
                f"put the old tarball back; or if you trust the new one, `rein update {name}`",
            )
    return found


def keep_tarballs(stage: str, specs: Mapping[str, str], lost: Mapping[str, StandIn]) -> None:
    """Keep a copy of each local tarball in the receipt, and of no other."""
    paths = {_kept(stage, n): (n, p) for n, p in local_sources(specs, "tarball", stage).items()}
    folder = f"{stage}/{_KEPT}"
    for file in os.listdir(folder) if os.path.isdir(folder) else ():
        if f"{folder}/{file}" not in paths:
            remove_tree(f"{folder}/{file}")
    for kept, (name, path) in paths.items():
        if name not in lost and os.path.exists(path):
            os.makedirs(folder, exist_ok=True)
            remove_tree(kept)  # it is a hard link to the live one
            shutil.copyfile(path, kept)


def is_as_kept(project: str, name: str, tarball: str) -> bool:
    """Whether a local tarball is still the one that a name was installed from."""
    from filecmp import cmp

    kept = _kept(project, name)
    return os.path.isfile(kept) and cmp(kept, tarball, shallow=False)


@contextmanager
def standing_in(stage: str, stand_ins: Mapping[str, StandIn]) -> Iterator[dict[str, str]]:
    """While pnpm runs, let kept copies take the place of lost sources. Yields their specs."""
    if not stand_ins:
        yield {}
        return
    places = {}
    for number, (lost, kept) in enumerate(dict(stand_ins.values()).items()):
        places[lost] = f".stand-in-{number}{'' if os.path.isdir(kept) else '.tgz'}"
        mirror(kept, f"{stage}/{places[lost]}")
    paths = {os.path.relpath(lost, stage): place for lost, place in places.items()}
    specs = {name: f"file:{places[each.lost]}" for name, each in stand_ins.items()}
    originals = {n: spec for n, spec in specs_in(committed_files(stage)[0]).items() if n in specs}
    _relock(stage, paths, specs)
    yield specs
    _relock(stage, {place: path for path, place in paths.items()}, originals)
    write_specs(stage, specs_in(committed_files(stage)[0]) | originals)
    for place in places.values():
        remove_tree(f"{stage}/{place}")


def put_back(installed: str, staged: str) -> bool:
    """Undo pnpm's fresh copy of a folder, unless it binds other programs, now locked."""
    old, new = read_manifest(installed), read_manifest(staged)
    if not old.fault and (old.dependencies, old.peers) != (new.dependencies, new.peers):
        return False
    remove_tree(staged)
    mirror(installed, staged)
    return True


def _kept(project: str, name: str) -> str:
    return f"{project}/{_KEPT}/{name.replace('/', '+')}.tgz"


def _matches(tarball: str, lock: bytes) -> bool:
    from base64 import b64encode
    from hashlib import file_digest

    if not os.path.isfile(tarball):
        return False
    with open(tarball, "rb") as file:
        return b"sha512-" + b64encode(file_digest(file, "sha512").digest()) in lock


def _relock(stage: str, paths: Mapping[str, str], specs: Mapping[str, str]) -> None:
    """Change paths and specs in a lock file, as text, so that pnpm's own layout stays."""
    lock = committed_files(stage)[1].decode()
    for old, new in paths.items():
        place = rf"((?:file:|directory: )'?){re.escape(old)}(?=[:'(),}}]|$)"
        lock = re.sub(place, r"\g<1>" + new.replace("\\", r"\\"), lock, flags=re.MULTILINE)
    for name, spec in specs.items():
        entry = re.search(rf"\n {{6}}'?{re.escape(name)}'?:\n {{8}}specifier: '?([^'\n]*)", lock)
        if entry:
            lock = lock[: entry.start(1)] + spec + lock[entry.end(1) :]
    write_file(f"{stage}/{LOCK_FILE}", lock.encode())
