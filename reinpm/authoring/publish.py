"""Release a program, once its packed files pass as installed and its version keeps its promise."""

import os
import tempfile
from typing import Any, NamedTuple

from reinpm.authoring import semver, vetting
from reinpm.authoring.outlets import GitTag, NpmOptions, NpmRegistry, Outlet
from reinpm.authoring.workspace import program_here
from reinpm.pnpm.driver import Pnpm
from reinpm.registry.preview import files_of, preview
from reinpm.reporter import SILENT, Reporter
from reinpm.surface import Change, Surface, surface_of
from scopes.catalog import Catalog


class Released(NamedTuple):
    name: str
    version: str
    registry: str | None  # None for a git tag
    tag: str  # of npm, or of git
    push: str | None  # the command that shares a git tag
    files: list[str]
    changes: list[Change]  # to the surface, since the release whose `^` takes this one
    dry_run: bool

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"changes": [change.text for change in self.changes]}


def publish(
    cwd: str,
    *,
    git: bool = False,
    dry_run: bool = False,
    options: NpmOptions | None = None,
    reporter: Reporter = SILENT,
) -> Released:
    """Publish the program in the working directory to the npm registry, or as a local git tag."""
    program = program_here(cwd)
    version = semver.version_of(program)
    vetting.check_bindings(program, git, reporter)
    pnpm = Pnpm(cwd, reporter)
    if os.path.isfile(own := f"{program.path}/.npmrc"):  # it may name a private registry
        pnpm.npmrc = own
    outlet: Outlet = (
        GitTag(program, version)
        if git
        else NpmRegistry(program, version, pnpm, options or NpmOptions(), dry_run)
    )
    semver.check_is_new(outlet.name, version, outlet.versions)

    def surface_at(release: str) -> Surface | None:
        if (request := outlet.request_for(release)) is None:
            return None
        with preview(request, pnpm) as old:
            return None if old.absent else surface_of(Catalog([]), old)

    with tempfile.TemporaryDirectory(prefix="rein-") as scratch:
        with preview(outlet.pack(scratch), pnpm) as packed:
            vetting.check_packed(program, packed, reporter)
            surface, files = surface_of(Catalog([]), packed), files_of(packed)
        changes = semver.enforce(outlet.name, version, surface, outlet.versions, surface_at)
        if not dry_run:
            outlet.release()
    where = outlet.registry, outlet.tag, outlet.push
    return Released(outlet.name, version, *where, files, changes, dry_run)
