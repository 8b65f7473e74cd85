"""Let pnpm resolve a project without ever seeing a git source.

While it runs, a folder with only a manifest stands in for each. The lock file then gets the entry
that pnpm would have written for the commit. Left to itself, pnpm clones whole histories one after
another, takes an archive where the host is GitHub, and obeys the `package.json` of a skill.
"""

import json
import os
import re
from collections.abc import Callable, Mapping
from hashlib import sha256
from typing import Any, NamedTuple

from reinpm.base import codes
from reinpm.base.errors import ReinError
from reinpm.pnpm.clones.fetching import Clones
from reinpm.pnpm.clones.programs import GitProgram, Wanted, locked, programs_of
from reinpm.system.files import remove_tree, write_file
from resolver.addresses import GitSource, folder_of, git_source
from resolver.identity import identify
from scopes.files import read_object
from scopes.lockfile import LOCK_FILE, SECTIONS, Lock, Origin, Root, lock_in
from scopes.receipt import committed_files

_FOLDER = ".git-sources"
_FOR_PNPM = ("dependencies", "optionalDependencies", "peerDependencies", "peerDependenciesMeta")


class _Binding(NamedTuple):
    """A git source under a name, in the project or in the manifest of a stand-in."""

    name: str
    wanted: Wanted
    key: str | None  # in the lock file, if it is locked
    specs: dict[str, str]  # where its stand-in's spec goes
    start: str  # the way from there to the stand-ins


class _StandIn(NamedTuple):
    folder: str
    origin: Origin
    manifest: dict[str, Any]

    @property
    def local(self) -> Origin:
        path = f"{_FOLDER}/{self.folder}"
        return Origin(f"file:{path}", {"directory": path, "type": "directory"})


def resolve_with_stand_ins(
    clones: Clones, project: str, resolve: Callable[[], object], may_skip: bool
) -> None:
    """Bring the lock file of a throwaway project up to its manifest, by way of `resolve`.

    With `may_skip`, pnpm is not started for git sources alone, if they bind nothing.
    """
    typed, lock_bytes = committed_files(project)
    manifest, lock = read_object(f"{project}/package.json") or {}, lock_in(lock_bytes)
    sections = {each: manifest[each] for each in SECTIONS if isinstance(manifest.get(each), dict)}
    before = {name: spec for specs in sections.values() for name, spec in specs.items()}
    roots = []
    for specs in sections.values():
        for name, spec in specs.items():
            key = lock.key_of(name) if lock.specs.get(name) == spec else None
            if wanted := _wanted(git_source(spec), lock, key):
                roots.append(_Binding(name, wanted, key, specs, _FOLDER))
    if not roots:
        resolve()
        return
    stand_ins = _stand_ins(clones, roots, lock)
    standing = {root.name: root.specs[root.name] for root in roots}
    binds = any(each.manifest.keys() & _FOR_PNPM for each in stand_ins)
    if may_skip and standing.keys() == before.keys() and not binds:
        resolved = _of_leaves(sections, stand_ins)
    else:
        kept = {root.name: standing[root.name] for root in roots if root.key}
        seed = lock.moved({each.origin.reference: each.local for each in stand_ins})
        if lock_bytes:
            write_file(f"{project}/{LOCK_FILE}", seed.respecified(kept).to_bytes())
        for each in stand_ins:
            os.makedirs(folder := f"{project}/{_FOLDER}/{each.folder}")
            write_file(f"{folder}/package.json", json.dumps(each.manifest).encode())
        write_file(f"{project}/package.json", json.dumps(manifest).encode())
        try:
            resolve()
        finally:
            write_file(f"{project}/package.json", typed)
            remove_tree(f"{project}/{_FOLDER}")
        resolved = Lock.parse(committed_files(project)[1])
    resolved = resolved.moved({each.local.reference: each.origin for each in stand_ins})
    resolved = resolved.respecified({name: before[name] for name in standing})
    write_file(f"{project}/{LOCK_FILE}", resolved.to_bytes())


def _wanted(source: GitSource | None, lock: Lock, key: str | None) -> Wanted | None:
    """None for what is pnpm's to resolve, as is a source that is locked to a host's archive."""
    if source is None:
        return None
    return locked(lock.package(key)) if key and key in lock else Wanted(source)


def _stand_ins(clones: Clones, bindings: list[_Binding], lock: Lock) -> list[_StandIn]:
    """Those of some bindings and of all that these bind from git, fetched a level at a time."""
    made: dict[str, _StandIn] = {}
    while bindings:
        level, bindings = bindings, []
        programs = programs_of(clones, [binding.wanted for binding in level])
        for binding, found in zip(level, programs, strict=True):
            key = binding.key if binding.wanted.commit else None
            origin = lock.origin(key) if key else _origin(binding.wanted.source, found)
            if origin.reference not in made:
                name = lock.package(key).name if key else found.package.get("name") or binding.name
                folder = sha256(os.fsencode(origin.reference)).hexdigest()[:24]
                manifest = _manifest(name, binding, found)
                made[origin.reference] = _StandIn(folder, origin, manifest)
                bindings += _bound(manifest, binding, found, lock)
            binding.specs[binding.name] = f"file:{binding.start}/{made[origin.reference].folder}"
    return list(made.values())


def _origin(source: GitSource, found: GitProgram) -> Origin:
    commit, url = found.tree.commit, source.url
    address = (
        url if url.startswith("git:") else f"git+{url}" if "://" in url else f"git+ssh://{url}"
    )
    folder = {"path": source.folder} if source.folder else {}
    return Origin(
        GitSource(address, commit, folder=source.folder).spec,
        {"commit": commit, **folder, "repo": url, "type": "git"},
        found.program.manifest.version or "0.0.0",
    )


def _manifest(name: str, binding: _Binding, found: GitProgram) -> dict[str, Any]:
    program = found.program
    if program.manifest.fault and program.manifest.kind == "flow":
        message = f"cannot fetch `{binding.name}` from {found.tree.shown}: its {program.warning}"
        raise ReinError(codes.FILE_INVALID, message, program.manifest.fault.fix)
    if not re.fullmatch(r"(@[\w~-][\w.~-]*/)?[\w~-][\w.~-]*", name, re.ASCII):
        name = binding.name
    fields = {key: found.package.get(key) for key in _FOR_PNPM}
    given = {key: dict(value) for key, value in fields.items() if value and isinstance(value, dict)}
    return {"name": name, "version": program.manifest.version or "0.0.0", **given}


def _bound(
    manifest: dict[str, Any], parent: _Binding, found: GitProgram, lock: Lock
) -> list[_Binding]:
    keys = lock.bindings(parent.key) if parent.key else {}
    bindings = []
    for specs in (manifest.get(each, {}) for each in ("dependencies", "optionalDependencies")):
        for name, spec in specs.items():
            source = git_source(str(spec)) or _own_folder(name, str(spec), parent, found)
            if wanted := _wanted(source, lock, keys.get(name)):
                bindings.append(_Binding(name, wanted, keys.get(name), specs, ".."))
    return bindings


def _own_folder(name: str, spec: str, parent: _Binding, found: GitProgram) -> GitSource | None:
    """The source of a binding to a folder inside the package. Any other local one is refused."""
    top = f"/{found.tree.commit}"  # a place that no path can name from outside
    source = identify(name, spec, top)
    if source.kind == "npm" or not source.identity.startswith("/"):
        return None
    if source.kind == "tarball" or not source.identity.startswith(f"{top}/"):
        raise ReinError(
            codes.PACKAGE_UNSAFE,
            f"`{parent.name}` binds a folder outside the package, as `{name}`: {spec}",
            "ask its author to bind a published source",
        )
    folder = folder_of(found.folder + source.identity.removeprefix(top))
    return GitSource(parent.wanted.source.address, found.tree.commit, folder=folder)


def _of_leaves(sections: Mapping[str, Mapping[str, str]], stand_ins: list[_StandIn]) -> Lock:
    """What pnpm would lock, where it has no choice to make."""
    names = {each.local.reference: each.manifest["name"] for each in stand_ins}
    roots = {
        name: Root(section, spec, spec if names[spec] == name else f"{names[spec]}@{spec}")
        for section, specs in sections.items()
        for name, spec in specs.items()
    }
    return Lock.of_leaves(
        roots, {f"{e.manifest['name']}@{e.local.reference}": e.local for e in stand_ins}
    )
