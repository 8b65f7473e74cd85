"""Fetch the bindings of a folder program or a link, into its own `node_modules`."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from reinpm.base.errors import ReinError
from reinpm.base.reporter import Reporter
from reinpm.install.packages import (
    admit_package,
    check_no_credentials,
    fingerprints,
    is_sound,
    links_in,
    receipt_of,
    routes_in,
    write_receipt,
)
from reinpm.system.files import remove_tree
from resolver.identity import identify
from scopes.manifest import Manifest, read_manifest
from scopes.receipt import RECEIPT, Receipt, committed_files

if TYPE_CHECKING:
    from reinpm.pnpm.driver import Pnpm


def is_link(spec: str) -> bool:
    """Whether a spec names a folder of the user's, which pnpm links and does not fetch."""
    return spec.startswith(("link:", ".", "/", "~/")) and identify("", spec, "/").kind == "link"


def unfetched(folders: Iterable[str]) -> list[str]:
    """Those of some program folders, and of the folders that they link, whose bindings lag."""
    waiting, seen, found = [os.path.realpath(folder) for folder in folders], set(), []
    for folder in waiting:
        if folder in seen:
            continue
        seen.add(folder)
        specs = _bindings(read_manifest(folder))
        sources = [identify(name, spec, folder) for name, spec in specs.items()]
        waiting += (os.path.realpath(s.identity) for s in sources if s.kind == "link")
        if specs and not _is_current(folder, specs):
            found.append(folder)
    return found


def fetch_bindings(folder: str, pnpm: "Pnpm", frozen: bool = False) -> None:
    """Make a folder's `node_modules` and lock file fit its `package.json`, which stays as it is."""
    from reinpm.pnpm.driver import forget_layout
    from reinpm.system.locking import folder_lock
    from reinpm.system.saving import restore_bytes, saved_bytes

    with folder_lock(folder, pnpm.reporter, f"fetch the bindings of {folder}"):
        specs, receipt = _bindings(read_manifest(folder)), receipt_of(folder)
        if _is_current(folder, specs):
            return
        pnpm.reporter.progress(f"fetching the bindings of {folder}")
        edited = _save_edits(folder, receipt, pnpm.reporter) if receipt else False
        if receipt and (edited or not is_sound(folder, receipt)):
            forget_layout(folder)
        remove_tree(f"{folder}/{RECEIPT}/receipt.json")  # if this is killed, the next run finishes
        lock = f"{folder}/pnpm-lock.yaml"
        known, saved = b"".join(committed_files(folder)), saved_bytes(lock)
        pnpm.restore(folder, specs.values(), f"cannot fetch the bindings of {folder}", frozen)
        try:
            check_no_credentials(folder, known)
        except ReinError:
            restore_bytes(lock, saved)
            raise
        links = links_in(folder, specs)
        routes = routes_in(links)
        files = {each: admit_package(folder, each, routes[each][0]) for each in routes}
        write_receipt(folder, Receipt(frozenset(), links, files))


def _save_edits(folder: str, receipt: Receipt, reporter: Reporter) -> bool:
    """Save the fetched packages that a person has edited: pnpm may replace any of them."""
    from reinpm.install.edits import Edits, differences, save

    found = [
        Edits(path, routes, differences(receipt.files[package], fingerprints(path)))
        for package, routes in routes_in(receipt.links).items()
        if (path := f"{folder}/{package}")
    ]
    edited = [edits for edits in found if edits.written]
    for edits in edited:
        save(edits.folder, edits.name, reporter)
    return bool(edited)


def _bindings(manifest: Manifest) -> Mapping[str, str]:
    return {**manifest.dev_dependencies, **manifest.dependencies}


def _is_current(folder: str, specs: Iterable[str]) -> bool:
    receipt = receipt_of(folder)
    return (
        receipt is not None
        and committed_files(folder) == committed_files(f"{folder}/{RECEIPT}")
        and all(os.path.lexists(f"{folder}/node_modules/{name}") for name in specs)
        and is_sound(folder, receipt)
    )
