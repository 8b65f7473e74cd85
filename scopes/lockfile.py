"""Read a `pnpm-lock.yaml`: what each name is locked to, and which names two of them differ on."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from scopes.walks import backward, reachable

LOCK_FILE = "pnpm-lock.yaml"

_COMMIT = r"(?<![0-9a-f])[0-9a-f]{40}(?![0-9a-f])"


class Lock:
    """A parsed lock file. One that cannot be parsed raises ValueError."""

    def __init__(self, text: bytes) -> None:
        import yaml

        try:
            # pnpm may put a document about its own version before the project's.
            *_, document = yaml.load_all(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
            project = document["importers"]["."]
            direct = project.get("dependencies", {})
            packages = document.get("packages", {})
            self.specs = {name: str(entry["specifier"]) for name, entry in direct.items()}
            bound = {**project.get("devDependencies", {}), **direct}
            self._roots = {name: _key(name, entry["version"]) for name, entry in bound.items()}
            self._nodes = {
                key: _node(packages.get(_less_peers(key), {}), snapshot)
                for key, snapshot in document.get("snapshots", {}).items()
            }
        except (yaml.YAMLError, AttributeError, KeyError, TypeError, RecursionError) as error:
            raise ValueError("not a lock file of pnpm") from error

    def moved_since(self, old: "Lock") -> set[str]:
        """The names of `old` that now give other files, by themselves or by a dependency."""
        changed = (key for key, node in self._nodes.items() if old._nodes.get(key) != node)
        moved = set(reachable(changed, backward(self._nodes, lambda key: self._nodes[key].needs)))
        return {n for n, key in old._roots.items() if self._roots.get(n) != key or key in moved}


def locked_commit(text: str, name: str) -> str | None:
    """One name's commit, from text as pnpm writes it: far quicker than parsing the whole."""
    entry = re.search(rf"\n {{6}}'?{re.escape(name)}'?:\r?\n.*\n {{8}}version: (.*)", text)
    commits = re.findall(_COMMIT, _less_peers(entry[1])) if entry else []
    return commits[-1] if commits else None


class _Node(NamedTuple):
    content: str | None  # what pins the files, where the key does not
    needs: frozenset[str]


def _node(package: Mapping[str, Any], snapshot: Mapping[str, Any]) -> _Node:
    needs = {**snapshot.get("dependencies", {}), **snapshot.get("optionalDependencies", {})}
    keys = frozenset(_key(name, version) for name, version in needs.items())
    return _Node(package.get("resolution", {}).get("integrity"), keys)


def _key(name: str, version: str) -> str:
    """The key of a snapshot. Under an alias, the version begins with the package's own name."""
    return version if re.match(r"@|[^:(@]+@", version) else f"{name}@{version}"


def _less_peers(key: str) -> str:
    return key.partition("(")[0]
