"""Write the `package.json` of a pnpm project that `rein` owns."""

import json
from collections.abc import Mapping

from reinpm.trees import write_file
from scopes.files import read_object


def write_specs(project: str, specs: Mapping[str, str]) -> None:
    """Set a project's dependencies, in the same bytes on every machine. Other fields stay."""
    path = f"{project}/package.json"
    manifest = read_object(path)
    if manifest is not None and manifest.get("dependencies", {}) == specs:
        return
    manifest = {**(manifest or {"private": True}), "dependencies": dict(sorted(specs.items()))}
    write_file(path, json.dumps(manifest, indent=2, ensure_ascii=False).encode() + b"\n")
