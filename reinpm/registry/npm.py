"""Ask the user's npm registry, through pnpm, so that their tokens, proxy and certificates apply."""

import json
import re
import tempfile
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from reinpm.base import codes
from reinpm.base.errors import ReinError
from reinpm.pnpm.driver import Pnpm
from reinpm.pnpm.failures import PnpmFailure
from reinpm.pnpm.settings import MOST_SEARCH_RESULTS
from reinpm.registry.hits import Found, Hit
from resolver.identity import without_credentials
from resolver.versions import best_fit, satisfies
from scopes.manifest import unscoped

KEYWORDS = ("rein", "rein-program")
PACKAGE_NAME = r"(?:@\w[\w.~-]*/)?\w[\w.~-]*"


class Published(NamedTuple):
    versions: list[str]
    tags: Mapping[str, str]

    def pick(self, wanted: str) -> str | None:
        """The version that pnpm takes for a tag or a range: `latest` if that fits."""
        latest = self.tags.get("latest")
        if wanted in self.tags:
            return self.tags[wanted]
        return latest if latest and satisfies(latest, wanted) else best_fit(self.versions, wanted)


def registry_address(pnpm: Pnpm, package: str = "") -> str:
    """The address of the user's registry, or of the one that they chose for a package's scope."""
    scope = package.rpartition("/")[0]
    args = ["config", "get", f"{scope}:registry" if scope else "registry"]
    address = run_apart(pnpm, args, "cannot read the registry's address").strip()
    return registry_address(pnpm) if scope and "/" not in address else without_credentials(address)


def has_keyword(package: Mapping[str, Any]) -> bool:
    """Whether a manifest, or a result of a search, marks the package as a program."""
    keywords = package.get("keywords")
    if isinstance(keywords, str):  # as old packages have them
        keywords = keywords.replace(",", " ").split()
    return isinstance(keywords, list) and any(keyword in keywords for keyword in KEYWORDS)


def published(pnpm: Pnpm, package: str, *options: str) -> Published:
    """A package's versions and tags. Raises `PnpmFailure`, which `is_absent` may explain."""
    failed = f"cannot look up {package}"
    view = _ask(pnpm, ["view", package, "versions", "dist-tags", *options], failed, dict)
    versions = view.get("versions") or []
    # npm, to which pnpm 10 hands over, may give a list of one as its element.
    return Published(
        [versions] if isinstance(versions, str) else versions, view.get("dist-tags") or {}
    )


def tarball_of(pnpm: Pnpm, package: str, version: str, *options: str) -> str:
    """The address of one version's tarball."""
    args = ["view", f"{package}@{version}", "dist.tarball", *options]
    return str(_ask(pnpm, args, f"cannot look up {package} {version}", str))


def is_absent(failure: PnpmFailure) -> bool:
    return re.search(r"FETCH_404|\bE404", failure.said) is not None


def search_npm(pnpm: Pnpm, words: Sequence[str]) -> Found:
    """The packages that match and have a program's keyword."""
    text = " ".join(words)
    packages = _matches(pnpm, f"{text} keywords:{','.join(KEYWORDS)}")
    if not any(map(_hit, packages)):
        # Some registries, such as Verdaccio, take the qualifier for one more word to match.
        packages = _matches(pnpm, text)
    more = (
        f"the registry gave only its best {MOST_SEARCH_RESULTS} matches; add a word to narrow them"
    )
    return Found(
        [*filter(None, map(_hit, packages))], [more] * (len(packages) >= MOST_SEARCH_RESULTS)
    )


def run_apart(pnpm: Pnpm, args: Sequence[str], failed: str) -> str:
    """Run a subcommand that needs no project, in a folder where it can touch none."""
    with tempfile.TemporaryDirectory(prefix="rein-") as folder:
        return pnpm.run(folder, args, failed)


def _ask(pnpm: Pnpm, args: Sequence[str], failed: str, kind: type) -> Any:
    try:
        answer = json.loads(run_apart(pnpm, [*args, "--json"], failed))
    except ValueError:
        answer = None
    if not isinstance(answer, kind):
        raise ReinError(
            codes.FETCH_FAILED,
            f"{failed}: the answer is not a registry's",
            "check `registry` in .npmrc",
        )
    return answer


def _matches(pnpm: Pnpm, text: str) -> list[Any]:
    args = ["search", text, f"--search-limit={MOST_SEARCH_RESULTS}"]
    return list(_ask(pnpm, args, "cannot search npm", list))


def _hit(package: object) -> Hit | None:
    if not isinstance(package, dict) or not has_keyword(package):
        return None
    name = package.get("name")
    if not isinstance(name, str) or not re.fullmatch(PACKAGE_NAME, name):
        return None
    version = package.get("version") or (package.get("dist-tags") or {}).get("latest")
    description = str(package.get("description") or "")
    return Hit(unscoped(name), str(version) if version else None, description, name)
