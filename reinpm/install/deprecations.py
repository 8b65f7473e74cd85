"""Ask the registry which of a scope's installed packages are deprecated by now."""

from reinpm.install.inventory import Inventory
from reinpm.install.layout import keys_in
from reinpm.install.target import live_folder
from reinpm.pnpm.clones.fetching import side_by_side
from reinpm.pnpm.driver import Pnpm
from reinpm.pnpm.guard import Forbidden
from reinpm.registry.releases import Releases, deprecation_notice
from scopes.locations import Scope


def deprecations_in(scope: Scope, pnpm: Pnpm) -> list[str]:
    """A notice for each, with its author's message."""
    layout = Inventory(live_folder(scope)).layout
    keys = keys_in(layout.links, layout.lock)
    pnpm = pnpm.within(layout.project)

    def notice(folder: str) -> str | None:
        package = layout.lock.package(keys[folder])
        try:
            message = Releases(pnpm, package.name, package.version).deprecation(package.version)
        except Forbidden:  # the gate tells of that
            return None
        name = " > ".join(layout.routes[folder][0])
        return deprecation_notice(name, package.version, message) if message else None

    # Only a registry's package has a key with no address in it.
    on_npm = [folder for folder, key in keys.items() if ":" not in layout.lock.less_peers(key)]
    return list(filter(None, side_by_side(notice, on_npm)))
