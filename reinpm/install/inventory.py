"""What a live `npm/` holds before a change: its packages as they were fetched, and as they are."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from reinpm.install.edits import Edits, differences
from reinpm.install.packages import fingerprints, folder_at, links_in, receipt_of, routes_in
from reinpm.install.project import start_project, write_specs
from reinpm.pnpm.driver import Pnpm, forget_layout
from reinpm.system.files import remove_tree, write_file
from scopes.lockfile import LOCK_FILE, Lock
from scopes.receipt import COMMITTED, RECEIPT, Files, committed_files, specs_in


class Inventory:
    """A survey of a live project. Folders are relative to it."""

    def __init__(self, project: str) -> None:
        self.project = project
        receipt = receipt_of(project)
        # After a `git pull`, the committed files no longer say what is installed.
        manifest, self.lock = committed_files(f"{project}/{RECEIPT}" if receipt else project)
        self.specs = specs_in(manifest)
        self.programs = receipt.programs if receipt else None
        names = {*self.specs, *specs_in(committed_files(project)[0])}
        self.links = links_in(project, names)
        # A package whose link has gone may still hold edits.
        for folder, links in receipt.links.items() if receipt else ():
            self.links[folder] = {**links, **self.links.get(folder, {})}
        self.routes = routes_in(self.links)
        self.present = {folder: fingerprints(f"{project}/{folder}") for folder in self.routes}
        self.fetched: dict[str, Files] = dict(receipt.files) if receipt else {}

    @property
    def unknown(self) -> list[str]:
        """The packages that `rein` did not install, so that it cannot yet tell their edits."""
        return [f for f, files in self.present.items() if files and f not in self.fetched]

    def learn(self, project: str, pnpm: Pnpm) -> None:
        """Fetch the unknown packages again, into a project beside the live one, to compare."""
        specs = self._as_installed(project)
        pnpm.reporter.progress("fetching what pnpm installed here, to look for edits")
        pnpm.restore(project, specs.values(), f"cannot rebuild {self.project}", frozen=False)
        links = links_in(project, specs)
        for folder in self.unknown:
            if twin := folder_at(links, self.routes[folder][0]):
                self.fetched[folder] = fingerprints(f"{project}/{twin}")

    @cached_property
    def edits(self) -> dict[str, Edits]:
        """The packages that differ. Every file of an unknown one counts as added."""
        return {
            folder: Edits(f"{self.project}/{folder}", self.routes[folder], found)
            for folder, files in self.present.items()
            if (fetched := self.fetched.get(folder, {})) != files
            and (found := differences(fetched, files))
        }

    def _as_installed(self, project: str) -> Mapping[str, str]:
        """Make a project that names what is installed, which pnpm's own copy of the lock tells."""
        start_project(project, self.project)
        for name, data in zip(COMMITTED, committed_files(self.project), strict=True):
            if data:
                write_file(f"{project}/{name}", data)
        specs = self.specs
        with suppress(OSError, ValueError):
            with open(f"{self.project}/node_modules/.pnpm/lock.yaml", "rb") as file:
                lock = file.read()
            specs = Lock.parse(lock).specs
            write_file(f"{project}/{LOCK_FILE}", lock)
            self.specs, self.lock = specs, lock
        write_specs(project, specs)
        return specs

    def clear_unknown(self, stage: str) -> None:
        """Remove from a stage what another tool laid out, so that pnpm builds it our way."""
        forget_layout(stage)
        for name in self.links[""]:
            remove_tree(f"{stage}/node_modules/{name}")
