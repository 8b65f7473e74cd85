"""The note, in a package's slot, of the registry that it came from. No lock file says that."""

import json

from scopes.files import object_in
from scopes.receipt import file_bytes

FORMAT_VERSION = 1


def note_of(package: str) -> str:
    """Where the note lies for a package's real folder."""
    return package.rpartition("/node_modules/")[0] + "/origin.json"


def noting(registry: str) -> bytes:
    return json.dumps({"version": FORMAT_VERSION, "registry": registry}).encode()


def registry_of(package: str) -> str | None:
    """None if it is from no registry, or another tool has fetched it."""
    note = object_in(file_bytes(note_of(package)))
    registry = note.get("registry") if note.get("version") == FORMAT_VERSION else None
    return registry if isinstance(registry, str) else None
