"""Keep `file:` copies as they are through changes to other programs.

At every run pnpm copies such a folder afresh, and fails if it has gone.
"""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from reinpm.install.project import write_specs
from reinpm.trees import mirror, remove_tree, write_file
from scopes.lockfile import LOCK_FILE
from scopes.manifest import read_manifest
from scopes.receipt import committed_files, specs_in


@contextmanager
def standing_in(stage: str, gone: Mapping[str, tuple[str, str]]) -> Iterator[dict[str, str]]:
    """While pnpm runs, let installed copies stand in for the folders that they came from.

    `gone` has the lost folder and the installed copy of each name. Yields the specs to use.
    """
    originals = specs_in(committed_files(stage)[0])
    paths = {lost: f".stand-in-{number}" for number, (lost, _) in enumerate(gone.values())}
    specs = {name: f"file:{paths[lost]}" for name, (lost, _) in gone.items()}
    for lost, copy in dict(gone.values()).items():
        mirror(copy, f"{stage}/{paths[lost]}")
    moves = [(os.path.relpath(lost, stage), path) for lost, path in paths.items()]
    _relock(stage, moves, specs)
    yield specs
    if gone:
        back = {name: originals[name] for name in gone}
        _relock(stage, [(new, old) for old, new in moves], back)
        write_specs(stage, {**specs_in(committed_files(stage)[0]), **back})
    for path in paths.values():
        remove_tree(f"{stage}/{path}")


def put_back(installed: str, staged: str) -> bool:
    """Undo pnpm's fresh copy, unless the folder now binds other programs, as the lock file says."""
    old, new = read_manifest(installed), read_manifest(staged)
    if not old.fault and (old.dependencies, old.peers) != (new.dependencies, new.peers):
        return False
    remove_tree(staged)
    mirror(installed, staged)
    return True


def _relock(stage: str, moves: list[tuple[str, str]], specs: Mapping[str, str]) -> None:
    if not moves:
        return
    lock = committed_files(stage)[1].decode()
    for old, new in moves:
        place = rf"((?:file:|directory: )'?){re.escape(old)}(?=[:'(),}}]|$)"
        lock = re.sub(place, r"\g<1>" + new.replace("\\", r"\\"), lock, flags=re.MULTILINE)
    for name, spec in specs.items():
        entry = re.search(rf"\n {{6}}'?{re.escape(name)}'?:\n {{8}}specifier: '?([^'\n]*)", lock)
        if entry:
            lock = lock[: entry.start(1)] + spec + lock[entry.end(1) :]
    write_file(f"{stage}/{LOCK_FILE}", lock.encode())
