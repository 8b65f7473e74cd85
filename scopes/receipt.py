"""The receipt that `rein` leaves in a scope: what it installed, and from which files.

It holds copies of the two committed files, so that a run learns that nothing has drifted by
comparing bytes, with no hashing and no YAML.
"""

import json
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from scopes.files import Unreadable, object_in
from scopes.locations import Scope
from scopes.manifest import bindings_in

FORMAT_VERSION = 1
RECEIPT = "node_modules/.rein"
COMMITTED = ("package.json", "pnpm-lock.yaml")

Files = Mapping[str, str]  # a path inside a package, and the fingerprint of what is there


class Receipt(NamedTuple):
    """What was installed. Each folder is given relative to the project."""

    programs: frozenset[str]
    links: Mapping[str, Mapping[str, str]]  # a folder ("" for the project), a name, its folder
    files: Mapping[str, Files]  # each package's folder, and its files as they were fetched


def installed_programs(scope: Scope) -> frozenset[str]:
    """The names that were programs when `rein` last changed the scope; none without a receipt."""
    names = _object(f"{scope.npm}/{RECEIPT}/receipt.json").get("programs")
    return frozenset(map(str, names) if isinstance(names, list) else ())


def drifted_programs(project: str) -> frozenset[str]:
    """The names whose copies in a pnpm project are not what its committed files now name."""
    then, now = committed_files(f"{project}/{RECEIPT}"), committed_files(project)
    if then == now or not all(then):
        return frozenset()
    from scopes.lockfile import Lock

    old_specs, new_specs = (specs_in(m, "devDependencies") | specs_in(m) for m, _ in (then, now))
    drifted = {name for name, spec in old_specs.items() if new_specs.get(name) != spec}
    try:
        return frozenset(drifted | Lock.parse(now[1]).moved_since(Lock.parse(then[1])))
    except ValueError:
        return frozenset(old_specs)


def committed_files(folder: str) -> list[bytes]:
    """The `package.json` and lock file in a folder, whatever their line ends; empty if absent."""
    return [_bytes(f"{folder}/{name}").replace(b"\r\n", b"\n") for name in COMMITTED]


def specs_in(manifest: bytes, key: str = "dependencies") -> dict[str, str]:
    """The dependencies in the bytes of a `package.json`; none if they cannot be read."""
    try:
        return dict(bindings_in(object_in(manifest), key, ""))
    except Unreadable:
        return {}


def read_receipt(project: str) -> Receipt | None:
    """The receipt of a pnpm project, or None if it has no whole one."""
    path = f"{project}/{RECEIPT}/receipt.json"
    summary = _object(path)
    if (version := summary.get("version", FORMAT_VERSION)) != FORMAT_VERSION:
        reason = f"has format version {version}; this rein reads version {FORMAT_VERSION}"
        raise Unreadable(path, reason, "upgrade rein")
    packages = _object(f"{project}/{RECEIPT}/packages.json")
    try:
        receipt = Receipt(frozenset(summary["programs"]), packages["links"], packages["files"])
        return receipt if _stays_inside(receipt) else None
    except (KeyError, TypeError, AttributeError):
        return None


def receipt_files(project: str, receipt: Receipt) -> dict[str, bytes]:
    """The files that make up a receipt for a project as it is now, in the order to write them."""
    packages = {"links": receipt.links, "files": receipt.files}
    summary = {"version": FORMAT_VERSION, "programs": sorted(receipt.programs)}
    return {
        **dict(zip(COMMITTED, committed_files(project), strict=True)),
        "packages.json": json.dumps(packages).encode(),
        "receipt.json": json.dumps(summary).encode(),
    }


def _stays_inside(receipt: Receipt) -> bool:
    """A repository can commit a receipt, and a change removes the folders that one names."""
    linked = [folder for links in receipt.links.values() for folder in links.values()]
    folders = [*receipt.files, *linked]
    inner = [
        path for each in (*receipt.files.values(), *receipt.links.values()) for path in {**each}
    ]
    climbs = "/../" in f"/{'/'.join([*folders, *inner])}/"
    return "" in receipt.links and not climbs and all(f[:13] == "node_modules/" for f in folders)


def _bytes(path: str) -> bytes:
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
            # By its size: a link to a device must not be read without end.
            return file.read(os.fstat(file.fileno()).st_size) or b""
    except OSError:
        return b""


def _object(path: str) -> dict[str, Any]:
    return object_in(_bytes(path))
