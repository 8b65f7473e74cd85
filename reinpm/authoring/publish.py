"""Release a program, once its packed files pass as installed and its version keeps its promise."""

import tempfile
from contextlib import suppress
from typing import Any, NamedTuple

from reinpm.analysis.program_files import shipped_files
from reinpm.analysis.surface import Surface, SurfaceChange, surface_of
from reinpm.analysis.workspace import without_scopes
from reinpm.authoring import compatibility, rehearsing, vetting
from reinpm.authoring.destinations import Destination, GitTag, NpmOptions, NpmRegistry
from reinpm.authoring.package import program_here
from reinpm.base import codes
from reinpm.base.errors import ReinError, listed
from reinpm.base.reporter import SILENT, Reporter
from reinpm.install.preview import preview
from reinpm.pnpm.driver import Pnpm
from resolver.versions import is_newer, ordered
from scopes.catalog import Program


class Released(NamedTuple):
    name: str
    version: str
    registry: str | None  # None for a git tag
    tag: str  # of npm, or of git
    push: str | None  # the command that shares a git tag
    files: list[str]
    changes: list[SurfaceChange]  # to the surface, since the release whose `^` takes this one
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
    version = compatibility.version_of(program)
    vetting.check_bindings(program, git, reporter)
    pnpm = Pnpm(cwd, reporter).within(program.path)
    destination: Destination = (
        GitTag(program, version)
        if git
        else NpmRegistry(program, version, pnpm, options or NpmOptions(), dry_run)
    )
    compatibility.check_is_new(destination.name, version, destination.versions)

    with tempfile.TemporaryDirectory(prefix="rein-") as scratch:
        with preview(destination.pack(scratch), pnpm) as packed:
            vetting.check_packed(program, packed, reporter)
            rehearsing.check_tests(program, packed, reporter)
            rehearsing.check_engine_claim(packed, reporter)
            surface, files = surface_of(without_scopes(), packed), shipped_files(packed.path)
            earlier = _EarlierReleases(destination, pnpm, packed)
            changes = compatibility.enforce(
                destination.name, version, surface, destination.versions, earlier.surface_at
            )
            earlier.check_named_files_stay(version)
        if not dry_run:
            destination.release()
    where = destination.registry, destination.tag, destination.push
    return Released(destination.name, version, *where, files, changes, dry_run)


class _EarlierReleases:
    """What a new release is compared with. Each is fetched once."""

    def __init__(self, destination: Destination, pnpm: Pnpm, packed: Program) -> None:
        self._destination, self._pnpm, self._packed = destination, pnpm, packed
        self._lost: dict[str, list[str]] = {}

    def surface_at(self, release: str) -> Surface | None:
        if (request := self._destination.request_for(release)) is None:
            return None
        with preview(request, self._pnpm) as old:
            self._lost[release] = vetting.named_but_dropped(self._packed, old)
            return None if old.absent else surface_of(without_scopes(), old)

    def check_named_files_stay(self, version: str) -> None:
        """Refuse a release that has lost a file of the last one, while a text still names it."""
        before = [each for each in self._destination.versions if is_newer(version, each)]
        if not before:
            return
        last = ordered(before)[-1]
        if last not in self._lost:
            with suppress(ReinError):  # a new major version is the way past one that cannot be had
                self.surface_at(last)
        if lost := self._lost.get(last):
            raise ReinError(
                codes.NOT_PUBLISHABLE,
                f"cannot publish: a text names {listed(lost)}, which {last} had and this lacks",
                "bring it back, or take its path out of the text",
            )
