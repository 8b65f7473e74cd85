"""Choose the files that a bundle carries beside its texts."""

import os
import stat
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from reinpm.analysis.bundles import MAX_BUNDLE_BYTES, is_bundle, past_limit
from reinpm.analysis.gate import Examination
from reinpm.analysis.packed_files import packed_files, real_files, secrets_in
from reinpm.analysis.program_files import TEST_SUFFIX, is_byproduct, shipped_files
from reinpm.base.limits import MAX_PACKAGE_FILES
from resolver.binding import Carried, Copy
from scopes.manifest import MANIFEST_FILES

_MOST_NAMED = 1000
_NODE_SUFFIXES = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")


class Cargo(NamedTuple):
    """A file that stays behind is named as `program/path`."""

    carried: dict[str, Mapping[str, Carried]]  # by each program's place
    left_out: list[str]
    secrets: list[str]


def cargo_of(examination: Examination) -> Cargo:
    """What a release of each program holds, less its secrets and the closure's own files."""
    texts: dict[str, set[str]] = {}
    for function in examination.closure.functions:
        texts.setdefault(function.copy.place, set()).add(function.file)
    copies = {copy.place: copy for copy in reversed(examination.closure.copies)}
    chosen = {place: _files(copy, texts.get(place, set())) for place, copy in copies.items()}
    paths = [path for files in chosen.values() for path in files.values()]
    if len(paths) > MAX_PACKAGE_FILES:
        raise past_limit(f"{MAX_PACKAGE_FILES:,} files")
    if sum(map(os.path.getsize, paths)) > MAX_BUNDLE_BYTES:
        raise past_limit(f"{MAX_BUNDLE_BYTES >> 20} MiB")

    carried: dict[str, Mapping[str, Carried]] = {}
    secrets, packages = list[str](), list[str]()
    for place, copy in copies.items():
        name, withheld = copy.program.name, secrets_in(place, chosen[place])
        files = {file: path for file, path in chosen[place].items() if file not in withheld}
        # A program that is all text needs no folder, and its bundle stays of format 1.
        if all(file in MANIFEST_FILES or file.endswith((".rein", TEST_SUFFIX)) for file in files):
            files = {}
        carried[place] = copy.carried or {file: _read(path) for file, path in files.items()}
        secrets += (f"{name}/{file}" for file in withheld)
        if any(file.endswith(_NODE_SUFFIXES) for file in files):
            imported = copy.program.manifest.dependencies.keys() - copy.bindings.keys()
            packages += (f"{name}/node_modules/{package}" for package in imported)
    behind = (
        f"{copy.program.name}/{file}"
        for copy, file in examination.other_files()
        if not (is_byproduct(file) or _is_carried(copy, file, carried[copy.place]))
    )
    left_out = {*islice(behind, _MOST_NAMED), *packages} - {*secrets}
    return Cargo(carried, sorted(left_out), sorted(secrets))


def _files(copy: Copy, texts: set[str]) -> dict[str, str]:
    """Each path with its real file."""
    if copy.files is not None or copy.program.lone:  # the folder of a lone file may be anything
        return {}
    shipped = list(shipped_files(copy.place))
    if texts.union(MANIFEST_FILES).issuperset(shipped):  # most programs have nothing more
        return {}
    # A skill is copied whole from its author's folder; all else that was fetched is a release.
    is_whole_copy = copy.source and copy.source.kind == "copy"
    if copy.fetched and not (is_whole_copy and copy.program.manifest.kind == "skill"):
        files = real_files(copy.place, shipped)
    else:
        files = packed_files(copy.program)
    return {
        file: path
        for file, path in files.items()
        if not (file in texts or is_byproduct(file) or (file.endswith(".rein") and is_bundle(path)))
    }


def _is_carried(copy: Copy, file: str, carried: Mapping[str, Carried]) -> bool:
    if file in carried:
        return True
    is_link_to_folder = os.path.isdir(f"{copy.place}/{file}")
    return is_link_to_folder and any(each.startswith(f"{file}/") for each in carried)


def _read(path: str) -> Carried:
    with open(path, "rb") as file:
        return Carried(file.read(), bool(os.fstat(file.fileno()).st_mode & stat.S_IXUSR))
