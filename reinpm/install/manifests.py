"""Read the `package.json` of a tarball or a copied folder, and fetch nothing that it binds."""

import os
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from reinpm.pnpm.driver import Pnpm
from resolver.identity import Source
from scopes.files import MAX_FILE_BYTES, object_in
from scopes.manifest import is_skill
from scopes.receipt import file_bytes


def manifest_of(source: Source, spec: str, pnpm: Pnpm, failed: str) -> dict[str, Any]:
    """Empty if there is none to read: pnpm then says what is wrong with the source."""
    if source.kind == "copy":
        is_flow = not is_skill(source.identity)
        return object_in(file_bytes(f"{source.identity}/package.json")) if is_flow else {}
    if os.path.isabs(source.identity):
        return _in_tarball(source.identity)
    return _downloaded(spec, pnpm, failed)


def _in_tarball(path: str) -> dict[str, Any]:
    found = b""
    with suppress(OSError, EOFError, tarfile.TarError), tarfile.open(path) as archive:
        for member in archive:
            is_manifest = os.path.normpath(member.name).partition("/")[2] == "package.json"
            if is_manifest and member.isfile() and (file := archive.extractfile(member)):
                found = file.read(MAX_FILE_BYTES)
    return object_in(found)


def _downloaded(url: str, pnpm: Pnpm, failed: str) -> dict[str, Any]:
    """pnpm fetches a tarball by itself only into a store, where files have lost their names."""
    with tempfile.TemporaryDirectory(prefix="rein-") as folder:
        # As a project's source, the address is held to the rules on credentials.
        pnpm.in_force.check_address(url, "package.json")
        said = pnpm.run(folder, ["store", "add", url, f"--store-dir={folder}/store"], failed)
        for path in Path(folder).glob("store/*/files/*/*"):
            found = object_in(file_bytes(str(path))) if path.stat().st_size < MAX_FILE_BYTES else {}
            if f"{found.get('name')}@{found.get('version')}" in said.split():
                return found
    return {}
