"""Tell what a stage changes, program by program."""

from typing import TYPE_CHECKING, NamedTuple

from reinpm.install.packages import folder_at, routes_in
from resolver.identity import identify
from scopes.lockfile import locked_commit
from scopes.manifest import read_manifest
from scopes.receipt import committed_files, specs_in

if TYPE_CHECKING:
    from reinpm.install.stage import Stage


class Release(NamedTuple):
    """Which program a name stands for. A dependency's has only its version."""

    version: str | None
    identity: str | None = None
    commit: str | None = None


class Change(NamedTuple):
    """A name whose program came, went or was replaced. A dependency's is `program > binding`."""

    name: str
    old: Release | None
    new: Release | None

    def __str__(self) -> str:
        old, new = self.old, self.new
        if old and new and old.identity != new.identity:
            return f"{self.name} {old.identity} {_label(old)} → {new.identity} {_label(new)}"
        if old and new:
            if old == new:
                return f"{self.name} {_label(old)} → {_label(new)} (new files)"
            same = old.version == new.version
            return f"{self.name} {_label(old, same)} → {_label(new, same)}"
        if new:
            return f"{self.name} none → {_label(new)} ({new.identity})"
        return f"{self.name} {_label(old) if old else 'none'} → removed"


def changes_in(stage: "Stage") -> list[Change]:
    """The installed names that differ between the live folder and a stage, then dependencies."""
    inventory = stage.inventory
    manifest, lock = committed_files(stage.path)
    specs, locks = specs_in(manifest), (inventory.lock.decode("latin-1"), lock.decode("latin-1"))

    def release(project: str, name: str, spec: str | None, lock: str) -> Release | None:
        if spec is None:
            return None
        source = identify(name, spec, stage.live)
        commit = locked_commit(lock, name) if source.kind == "git" else None
        version = read_manifest(f"{project}/node_modules/{name}").version
        return Release(version, source.identity, commit)

    def differs(old: str | None, new: str | None) -> bool:
        return inventory.fetched.get(old or "") != stage.fetched.get(new or "")

    found = []
    for name in sorted({*inventory.specs, *specs}):
        before, after = inventory.links[""].get(name), stage.links[""].get(name)
        was = inventory.specs.get(name) if before or inventory.programs is not None else None
        if was == specs.get(name) and after not in stage.renewed:
            continue
        old = release(stage.live, name, was, locks[0])
        new = release(stage.path, name, specs.get(name), locks[1])
        if old and new and not differs(before, after):
            old = old._replace(version=new.version) if before else old  # its manifest may be cut
        if old != new or differs(before, after):
            found.append(Change(name, old, new))
    for folder, (route, *_) in routes_in(stage.links).items() if stage.renewed else ():
        before = folder_at(inventory.links, route) if len(route) > 1 else None
        if before and differs(before, folder):
            versions = (
                read_manifest(f"{stage.live}/{before}"),
                read_manifest(f"{stage.path}/{folder}"),
            )
            found.append(Change(" > ".join(route), *(Release(each.version) for each in versions)))
    return found


def _label(release: Release, by_commit: bool = False) -> str:
    commit = release.commit[:7] if release.commit else None
    if by_commit and release.version and commit:
        return f"{release.version}#{commit}"
    return release.version or commit or "unversioned"
