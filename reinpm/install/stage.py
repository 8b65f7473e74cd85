"""Build a change beside a live project: its new lock file, its new packages and their links.

Nothing that a reader can reach is touched. A package whose files stay the same keeps its folder,
and with it its edits, whatever happens to its peers and bindings.
"""

import os
from collections.abc import Mapping, Sequence

from reinpm.install.arrival import refuse_hidden_text, refuse_lost_entry
from reinpm.install.edits import Edits, carry
from reinpm.install.inventory import Inventory
from reinpm.install.layout import Layout, Route, folder_at, routes_in, slot_for, slot_of
from reinpm.install.linking import commands, links_of, relinking
from reinpm.install.packages import admit_package
from reinpm.install.plan import Plan
from reinpm.install.project import with_specs
from reinpm.install.resolving import Resolution
from reinpm.install.scratch import blamed
from reinpm.install.standing import is_damaged
from reinpm.install.supply import supply
from reinpm.pnpm.driver import Pnpm
from reinpm.pnpm.failures import PnpmFailure
from reinpm.system.files import write_file
from scopes.catalog import Catalog
from scopes.files import object_in
from scopes.journal import View, Views, leads_to
from scopes.locations import Scope
from scopes.lockfile import Lock
from scopes.manifest import MANIFEST_FILES, read_manifest
from scopes.receipt import Committed, Files, file_bytes, specs_of


class Stage:
    """One attempt at a change. `before` and `after` say what the project is, and would be."""

    def __init__(self, project: str, path: str, plan: Plan, pnpm: Pnpm, force: bool) -> None:
        self.project, self.path, self.plan = project, path, plan
        self.is_judged = False
        self._pnpm, self._force = pnpm, force
        self.inventory = Inventory(project)
        self.before = self.inventory.layout
        self._folders: dict[str, str] = {}  # by key
        self._arrived: dict[str, str] = {}
        self._fetched: dict[str, Files] = {}
        self._routes: dict[str, Route] = {}  # to each folder that has arrived
        self._mended: set[str] = set()  # the keys whose folders are looked over for damage
        self._reset: set[str] = set()  # the folders that go back to what was fetched

    def build(self, committed: Committed) -> None:
        """Do all that the plan takes, short of going live. `committed` is what it started from."""
        self._pnpm.reporter.progress(f"{self.plan.verb.removesuffix('e')}ing {self.plan.subject}")
        self._learn_unknown()
        try:
            specs, lock = self._write_committed_files(committed)
            graph = _graph_of(lock)
            self._keep_folders(lock, graph)
            self._fetch_the_rest(lock, graph)
        except PnpmFailure as failure:
            requests = [each.request for each in self.plan.fresh]
            raise blamed(failure, self.plan.verb, requests) from None
        self.after = self._lay_out(specs, lock, graph)
        self.links = self._link()
        self.endangered = list(filter(None, map(self._carry_edits, self._left_behind())))

    def catalog(self, scopes: Sequence[Scope]) -> Catalog:
        """The programs of some scopes, as they would be with this change."""
        view = View.staged(self.project, f"{self.path}/package.json", self._staged_links())
        return Catalog(scopes, views=Views({self.project: view, self.path: view}))

    def as_live(self, text: str) -> str:
        """A text with the paths that things will have: the stage's would mean nothing to a user."""
        if self.path not in text:
            return text
        for folder, path in self._arrived.items():
            name, *onward = self._routes[folder]
            shown = folder if onward else f"node_modules/{name}"
            text = text.replace(path, f"{self.project}/{shown}")
        return text.replace(self.path, self.project)

    # The steps of `build`

    def _learn_unknown(self) -> None:
        try:
            if self.inventory.unknown:
                self.inventory.learn(f"{self.path}/learn", self._pnpm)
        except PnpmFailure as failure:
            if not self._force:
                hint = f"{failure.hint}; or add --force to save the old copies and go ahead"
                failed = f"cannot rebuild {self.project} to look for edits"
                raise PnpmFailure(failed, failure.why, hint, failure.said, failure.code) from None

    def _write_committed_files(self, old: Committed) -> tuple[Mapping[str, str], Lock]:
        plan, inventory = self.plan, self.inventory
        saved = file_bytes(f"{self.project}/package.json")
        data = plan.manifest or with_specs(saved, plan.specs, plan.dev)
        manifest = object_in(data)
        resolution = Resolution(plan, manifest, self.before, f"{self.path}/resolve", self._pnpm)
        is_known = inventory.receipt and old.lock == inventory.installed_from.lock
        known = self.before.lock if is_known and self.before.lock.roots else None
        lock = resolution.relock(old, known)
        self.committed = Committed(data, lock.to_bytes() if lock else old.lock)
        write_file(f"{self.path}/package.json", data)
        return specs_of(manifest), lock or known or resolution.committed_lock(old)

    def _keep_folders(self, lock: Lock, graph: Mapping[str, Mapping[str, str]]) -> None:
        """Give each package the live folder that has its files, where there is one."""
        inventory, fresh = self.inventory, self.plan.fresh_names
        self._mended = {*graph} if self.plan.verb == "restore" else {*lock.closure(fresh)}
        if self._force and self.plan.verb == "install":
            # To install an edited program again by force is the way back to what was fetched.
            folders = filter(None, map(self.before.links[""].get, fresh))
            self._reset = {folder for folder in folders if inventory.edits(folder).written}
        # No hash pins a copied folder, so only reading it again tells whether it has changed.
        to_read = {key for key in lock.closure(fresh) if lock.package(key).directory}
        held = {key: folder for folder, key in inventory.keys.items()}
        for key in (graph.keys() & held.keys()) - to_read:
            if self.before.lock.has_same(lock, key) and self._can_serve(held[key], key):
                self._folders[key] = held[key]
        missing = graph.keys() - self._folders.keys() - {""}
        self._key_routes = routes_in(graph) if missing else {}
        # With other peers, the same package has another key.
        free = inventory.keys.keys() - set(self._folders.values())
        for key in sorted(missing - to_read) if free else ():
            for folder in self._predecessors(key, free):
                if self.before.lock.content(inventory.keys[folder]) == lock.content(key):
                    self._folders[key] = folder
                    free.remove(folder)
                    break

    def _fetch_the_rest(self, lock: Lock, graph: Mapping[str, Mapping[str, str]]) -> None:
        def is_wanted(key: str) -> bool:
            was_skipped = self.inventory.is_trusted and key in self.before.lock
            return not (lock.is_optional(key) and was_skipped and key not in self._mended)

        keys = [key for key in graph if key and key not in self._folders and is_wanted(key)]
        paths = supply(lock, keys, self.before, f"{self.path}/supply", self._pnpm, self.plan.failed)
        free = self.inventory.keys.keys() - set(self._folders.values())
        taken = {slot_of(folder) for folder in self.before.fetched} if paths else set()
        for key, path in paths.items():
            package, route = lock.package(key), self._key_routes[key][0]
            is_local, is_commit = package.local_source is not None, package.commit is not None
            files = admit_package(path, route, is_local=is_local, is_commit=is_commit)
            self._look_over(path, route, files)
            twins = (f for f in self._predecessors(key, free) if self.before.fetched[f] == files)
            if twin := next(twins, None):
                self._folders[key] = twin
                free.remove(twin)
                continue
            slot = self._free_slot(key, taken)
            folder = self._folders[key] = f"{slot}/node_modules/{package.name}"
            self._arrived[folder], self._routes[folder] = f"{self.path}/{folder}", route
            self._fetched[folder] = files
            os.renames(path, self._arrived[folder])

    def _lay_out(
        self, specs: Mapping[str, str], lock: Lock, graph: Mapping[str, Mapping[str, str]]
    ) -> Layout:
        folders = {"": "", **self._folders}
        links = {
            folder: {
                name: folders[bound]
                for name, bound in graph[key].items()
                # No link can have the name of the package that it lies beside.
                if bound in folders and not folder.endswith(f"/node_modules/{name}")
            }
            for key, folder in sorted(folders.items())
        }
        known = {**self.before.fetched, **self._fetched}
        fetched = {folder: known[folder] for folder in links if folder}
        return Layout(self.project, specs, lock, links, fetched, self._arrived)

    def _link(self) -> dict[str, str | None]:
        """Link the new packages, and return the live links that are to change."""
        keys = {folder: key for key, folder in self._folders.items()}
        self._new_links: dict[str, str] = {}
        for folder in self._arrived:
            self._new_links |= links_of(self.after, folder, keys[folder])
        for link, text in self._new_links.items():
            os.makedirs(os.path.dirname(f"{self.path}/{link}"), exist_ok=True)
            os.symlink(text, f"{self.path}/{link}")
        checked = (self._folders[key] for key in self._mended if key in self._folders)
        changes = relinking(self.inventory, self.after, keys, checked)
        return changes | commands(self.after, changes, afresh=bool(self.inventory.records))

    def _left_behind(self) -> list[str]:
        """The live folders that some route will no longer lead to."""
        old, new = self.before.links, self.after.links
        if all(links.items() <= new.get(parent, {}).items() for parent, links in old.items()):
            return []
        return [
            folder
            for folder, routes in self.before.routes.items()
            if any(folder_at(new, route) != folder for route in routes)
        ]

    def _carry_edits(self, folder: str) -> Edits | None:
        """Carry edits to wherever the same files now are. Returns them if that is not enough."""
        edits = self.inventory.edits(folder)
        if not edits.written or folder in self._reset:
            return edits if edits.written else None
        places = {route: folder_at(self.after.links, route) or "" for route in edits.routes}
        fetched = self.before.fetched.get(folder)
        if fetched is None:  # nothing tells its edits, so it is safe only if nothing is lost
            present = self.inventory.present(folder)
            is_replaced = any(self._fetched.get(new) == present for new in places.values())
            return None if is_replaced else edits
        heirs = {new for new in places.values() if self._fetched.get(new) == fetched}
        manifest = read_manifest(edits.folder)
        is_broken = bool(heirs) and manifest.fault is not None
        heads = MANIFEST_FILES if manifest.kind == "flow" else (manifest.entry,)
        paths = [path for path in edits.written if not (is_broken and path in heads)]
        for heir in heirs:
            carry(edits.folder, paths, self._arrived[heir])
        kept = {route for route, new in places.items() if new == folder or new in heirs}
        # Of the aliases that share a folder, those that move are the ones to name.
        moved = [route for route in edits.routes if len(route) == 1 and route not in kept]
        if moved or is_broken or not kept:
            return edits._replace(routes=moved or edits.routes)
        return None

    # What those steps ask

    def _look_over(self, path: str, route: Route, files: Files) -> None:
        shown = " > ".join(route)
        refuse_hidden_text(path, shown, files)
        if not (self._force or self.plan.verb == "restore"):
            old = self.before.fetched.get(folder_at(self.before.links, route) or "", {})
            refuse_lost_entry(shown, old, files)

    def _can_serve(self, folder: str, key: str) -> bool:
        if folder in self._reset or folder not in self.before.fetched:
            return False
        if not (self.inventory.is_trusted or folder in self.before.routes):
            return False  # something else has taken its link, and may hold edits
        path, files = self.before.path_of(folder), self.before.fetched[folder]
        return not (key in self._mended and is_damaged(path, files))

    def _predecessors(self, key: str, free: set[str]) -> list[str]:
        """The live folders, still free and fit, that the routes to a package lead to today."""
        folders = (folder_at(self.before.links, route) for route in self._key_routes[key])
        return [each for each in folders if each and each in free and self._can_serve(each, key)]

    def _free_slot(self, key: str, taken: set[str]) -> str:
        """A new package never replaces an old one in place, so its slot may need a number."""
        usual = slot = slot_for(key)
        number = 1
        while slot in taken or os.path.lexists(f"{self.project}/{slot}"):
            number += 1
            slot = f"{usual}_{number}"
        taken.add(slot)
        return slot

    def _staged_links(self) -> dict[str, str]:
        """Where each link that is new or changed leads, while the new packages are still here."""
        staged = {f"{self.project}/{folder}": path for folder, path in self._arrived.items()}
        links = {}
        for base, texts in ((self.project, self.links), (self.path, self._new_links)):
            for link, text in texts.items():
                target = leads_to(f"{self.project}/{link}", text)
                links[f"{base}/{link}"] = staged.get(target, target)
        return links


def _graph_of(lock: Lock) -> dict[str, dict[str, str]]:
    """The key that each name stands for in each package, and under "" in the project."""
    return {"": lock.bindings(None), **{k: lock.bindings(k) for k in lock.closure(lock.roots)}}
