"""Read a `pnpm-lock.yaml`: what each name is locked to, and which names two of them differ on."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

LOCK_FILE = "pnpm-lock.yaml"

_COMMIT = r"(?<![0-9a-f])[0-9a-f]{40}(?![0-9a-f])"


class Locked(NamedTuple):
    """What one name of a project is locked to."""

    spec: str
    version: str | None  # None for a link or a copied folder
    commit: str | None  # for a git source


class Lock:
    """A parsed lock file. One that cannot be parsed raises ValueError."""

    def __init__(self, text: bytes) -> None:
        import yaml

        try:
            # pnpm may put a document about its own version before the project's.
            *_, document = yaml.load_all(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
            direct = document["importers"]["."].get("dependencies", {})
            packages = document.get("packages", {})
            self._specs = {name: str(entry["specifier"]) for name, entry in direct.items()}
            self._roots = {name: _key(name, entry["version"]) for name, entry in direct.items()}
            self._nodes = {
                key: _node(key, packages.get(_less_peers(key), {}), snapshot)
                for key, snapshot in document.get("snapshots", {}).items()
            }
        except (yaml.YAMLError, AttributeError, KeyError, TypeError, RecursionError) as error:
            raise ValueError("not a lock file of pnpm") from error

    def locked(self) -> dict[str, Locked]:
        """Each direct dependency, by its local name."""
        versions = {key: node.version for key, node in self._nodes.items()}
        return {
            name: Locked(self._specs[name], versions.get(key), _commit_in(key))
            for name, key in self._roots.items()
        }

    def moved_since(self, old: "Lock") -> set[str]:
        """The names of `old` that now give other files, by themselves or by a dependency."""
        users: dict[str, list[str]] = {}
        for key, node in self._nodes.items():
            for need in node.needs:
                users.setdefault(need, []).append(key)
        moved = {key for key, node in self._nodes.items() if old._nodes.get(key) != node}
        waiting = list(moved)
        while waiting:
            reached = set(users.get(waiting.pop(), ())) - moved
            moved |= reached
            waiting += reached
        return {n for n, key in old._roots.items() if self._roots.get(n) != key or key in moved}


def locked_commit(text: str, name: str) -> str | None:
    """One name's commit, from text as pnpm writes it: far quicker than parsing the whole."""
    entry = re.search(rf"\n {{6}}'?{re.escape(name)}'?:\r?\n.*\n {{8}}version: (.*)", text)
    return _commit_in(entry[1]) if entry else None


class _Node(NamedTuple):
    version: str | None
    content: str | None  # what pins the files, where the key does not
    needs: frozenset[str]


def _node(key: str, package: Mapping[str, Any], snapshot: Mapping[str, Any]) -> _Node:
    needs = {**snapshot.get("dependencies", {}), **snapshot.get("optionalDependencies", {})}
    keys = frozenset(_key(name, version) for name, version in needs.items())
    # A registry's package has its version in its key alone.
    tail = _less_peers(key)[1:].partition("@")[2]
    version = package.get("version", tail if tail[:1].isdigit() else None)
    return _Node(version, package.get("resolution", {}).get("integrity"), keys)


def _key(name: str, version: str) -> str:
    """The key of a snapshot. Under an alias, the version begins with the package's own name."""
    return version if re.match(r"@|[^:(@]+@", version) else f"{name}@{version}"


def _less_peers(key: str) -> str:
    return key.partition("(")[0]


def _commit_in(key: str) -> str | None:
    commits = re.findall(_COMMIT, _less_peers(key))
    return commits[-1] if commits else None
