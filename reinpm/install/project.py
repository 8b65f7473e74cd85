"""Make a pnpm project that `rein` owns, and write its `package.json`."""

import json
import os
from collections.abc import Mapping

from reinpm.system.files import write_file
from scopes.files import read_object


def start_project(project: str, live: str) -> None:
    """Make an empty project, under any `.npmrc` that a scope's live one has of its own."""
    os.mkdir(project)
    if os.path.isfile(f"{live}/.npmrc"):
        os.symlink(f"{live}/.npmrc", f"{project}/.npmrc")


def write_specs(project: str, specs: Mapping[str, str]) -> None:
    """Set a project's dependencies, in the same bytes on every machine. Other fields stay."""
    path = f"{project}/package.json"
    manifest = read_object(path)
    if manifest is not None and manifest.get("dependencies", {}) == specs:
        return
    manifest = {**(manifest or {"private": True}), "dependencies": dict(sorted(specs.items()))}
    write_file(path, json.dumps(manifest, indent=2, ensure_ascii=False).encode() + b"\n")
