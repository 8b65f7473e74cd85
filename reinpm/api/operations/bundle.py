"""Put a program and its whole closure in one file."""

import os
from itertools import islice
from typing import NamedTuple

from reinpm.analysis.bundles import MAX_BUNDLE_BYTES, is_bundle, write_bundle
from reinpm.analysis.program_files import other_files
from reinpm.base.errors import ReinError
from reinpm.runs.launch import launch
from resolver.binding import Copy
from scopes.catalog import Catalog, Program

_MOST_NAMED = 1000


class Bundled(NamedTuple):
    data: bytes
    programs: int
    left_out: list[str]  # the other files, each as `program/path`


def bundle(catalog: Catalog, program: Program | Copy) -> Bundled:
    """The bundle of a program that can run."""
    examination = launch(catalog, program).examination
    data = write_bundle(examination).encode(errors="backslashreplace")
    if len(data) > MAX_BUNDLE_BYTES:
        raise ReinError("the bundle would be over the limit of 64 MiB", "install it instead")
    copies = examination.closure.copies
    others = (f"{copy.program.name}/{file}" for copy in copies for file in other_files(copy))
    return Bundled(data, len(copies), sorted(set(islice(others, _MOST_NAMED))))


def check_destination(path: str) -> None:
    """A bundle may replace a bundle, and nothing else."""
    if not path.endswith(".rein"):
        raise ReinError(f"{path} does not end in .rein, so it could not be run", f"use {path}.rein")
    if os.path.exists(path) and os.path.getsize(path) and not is_bundle(path):
        raise ReinError(f"{path} exists and is not a bundle", "choose another name, or delete it")
