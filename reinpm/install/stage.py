"""Build the new `npm/` beside the live one, with the live one's edits carried into it."""

import os
from collections.abc import Mapping

from reinpm.install import local_sources
from reinpm.install.edits import Edits, carry
from reinpm.install.inventory import Inventory
from reinpm.install.packages import (
    admit_package,
    folder_at,
    is_local,
    links_in,
    routes_in,
    slot_of,
    write_receipt,
)
from reinpm.install.plan import Plan, carry_out
from reinpm.install.scratch import blamed
from reinpm.install.snapshot import Snapshot
from reinpm.install.swap import stage_beside
from reinpm.pnpm.driver import Pnpm
from reinpm.pnpm.failures import PnpmFailure
from reinpm.system.files import remove_tree, write_file
from scopes.catalog import ScopeContents
from scopes.locations import Scope
from scopes.manifest import MANIFEST_FILES, read_manifest
from scopes.receipt import Files, Receipt, drifted_programs


class Stage:
    """One attempt at a change. Its `inventory` and `links` are there once it is built."""

    inventory: Inventory
    links: Mapping[str, Mapping[str, str]]

    def __init__(self, scope: Scope, live: str, path: str) -> None:
        self.before, self.scope = scope, scope._replace(npm=path)
        self.live, self.path = live, path
        self.fetched: dict[str, Files] = {}
        self.renewed: set[str] = set()  # the folders that pnpm has written
        self.endangered: list[Edits] = []  # edits for which the stage has no place
        self.snapshot = Snapshot(live, path)

    def build(self, plan: Plan, pnpm: Pnpm, force: bool) -> None:
        """Make the stage what the plan wants, with a receipt."""
        self.inventory = self.snapshot.inventory
        if self.inventory.unknown or self.inventory.programs is None:
            self._adopt(pnpm, force)
        mending = plan.verb == "restore"
        self._evict_damaged(mending)
        fresh = {each.name for each in plan.fresh}
        staying = {name: spec for name, spec in plan.specs.items() if name not in fresh}
        held = self._held_copies(staying, mending)
        lost = {name: each for name, each in held.items() if not os.path.isdir(each.lost)}
        lost |= local_sources.lost_tarballs(self.path, staying)
        pnpm.reporter.progress(f"{plan.verb.removesuffix('e')}ing {plan.subject}")
        try:
            with local_sources.standing_in(self.path, lost) as stand_ins:
                carry_out(plan._replace(specs={**plan.specs, **stand_ins}), self.path, pnpm)
        except PnpmFailure as failure:
            raise blamed(failure, plan.verb, [each.request for each in plan.fresh]) from None
        local_sources.keep_tarballs(self.path, plan.specs, lost)
        self._take_stock(plan, held)
        for folder, edits in self.inventory.edits.items():
            name = edits.routes[0][0]
            # To install an edited program again by force is the way back to what was fetched.
            is_reset = force and plan.verb == "install" and edits.name in fresh
            if is_reset and edits.written and self.links[""].get(name) in self.renewed:
                self.endangered.append(edits)
            else:
                self._carry(folder, edits, mending or name in fresh)
        if not mending and not os.path.lexists(f"{self.path}/.gitignore"):
            write_file(f"{self.path}/.gitignore", b"node_modules/\n")
        write_receipt(self.path, Receipt(self._programs(plan), self.links, self.fetched))

    def _adopt(self, pnpm: Pnpm, force: bool) -> None:
        if self.inventory.unknown:
            try:
                with stage_beside(self.live) as project:
                    self.inventory.learn(project, pnpm)
            except PnpmFailure as failure:
                if not force:
                    hint = f"{failure.hint}; or add --force to save the old copies and go ahead"
                    failed = f"cannot rebuild {self.live} to look for edits"
                    raise PnpmFailure(failed, failure.why, hint, failure.said) from None
        self.inventory.clear_unknown(self.path)

    def _evict_damaged(self, mending: bool) -> None:
        """pnpm fetches a package again only if all of it is gone, and trips on a cut manifest."""
        for folder, edits in self.inventory.edits.items():
            lost = "missing" in edits.files.values()
            if (lost and mending) or any(name in edits.files for name in MANIFEST_FILES):
                remove_tree(f"{self.path}/{slot_of(folder)}")
        if mending:
            # Without its record of what is there, pnpm looks at every link.
            remove_tree(f"{self.path}/node_modules/.pnpm/lock.yaml")

    def _held_copies(
        self, specs: Mapping[str, str], mending: bool
    ) -> dict[str, local_sources.StandIn]:
        """The source folder and installed folder of each `file:` copy that is to stay."""
        inventory, sources = self.inventory, local_sources.local_sources(specs, "copy", self.live)
        drifted = drifted_programs(self.before.npm) if sources else ()
        return {
            name: local_sources.StandIn(source, f"{self.live}/{folder}")
            for name, source in sources.items()
            if (folder := inventory.links[""].get(name))
            and inventory.present[folder]
            and name not in drifted
            and not (mending and _is_damaged(inventory.edits.get(folder)))
        }

    def _take_stock(self, plan: Plan, held: Mapping[str, object]) -> None:
        self.links = links_in(self.path, plan.specs)
        for folder, routes in routes_in(self.links).items():
            path = f"{self.path}/{folder}"
            old = folder_at(self.inventory.links, routes[0]) or ""
            is_held = is_local(folder) and all(route[0] in held for route in routes)
            if self._can_hold(folder) and self.snapshot.is_untouched(folder):
                self.fetched[folder] = self.inventory.fetched[folder]
            elif (
                is_held
                and self._can_hold(old)
                and local_sources.put_back(f"{self.live}/{old}", path)
            ):
                self.fetched[folder] = self.inventory.fetched[old]
            else:
                self.fetched[folder] = admit_package(self.path, folder, routes[0])
                self.renewed.add(folder)

    def _can_hold(self, folder: str) -> bool:
        return folder in self.inventory.fetched and bool(self.inventory.present.get(folder))

    def _carry(self, folder: str, edits: Edits, mending: bool) -> None:
        """Carry edits to wherever the same files now are; note those that have no such place."""
        fetched = self.inventory.fetched.get(folder)
        places = {route: folder_at(self.links, route) or "" for route in edits.routes}
        kept = {route for route, new in places.items() if self.fetched.get(new, {}) == fetched}
        paths = edits.written if mending or not self.inventory.present[folder] else [*edits.files]
        broken = mending and read_manifest(edits.folder).fault is not None
        if broken:
            paths = [path for path in paths if path not in MANIFEST_FILES]
        for new in {places[route] for route in kept} & self.renewed:
            carry(edits, paths, f"{self.path}/{new}")
        # Of the aliases that share a folder, those that move are the ones to name.
        moved = [route for route in edits.routes if len(route) == 1 and route not in kept]
        if edits.written and (moved or not kept or broken):
            self.endangered.append(edits._replace(routes=moved or edits.routes))

    def _programs(self, plan: Plan) -> frozenset[str]:
        contents, known = ScopeContents(self.scope), self.inventory.programs or frozenset()
        return frozenset(name for name in plan.specs if name in known or contents.installed(name))


def _is_damaged(edits: Edits | None) -> bool:
    return edits is not None and bool(
        "missing" in edits.files.values() or read_manifest(edits.folder).fault
    )
