"""Hold the packages of a lock file to the policy, before any is fetched."""

from collections.abc import Sequence

from reinpm.install.layout import graph_of, routes_in
from reinpm.pnpm.clones.fetching import side_by_side
from reinpm.pnpm.driver import Pnpm
from reinpm.pnpm.guard import Forbidden
from reinpm.registry.releases import Releases, check_permitted
from resolver.locked import locked_source
from scopes.lockfile import Lock


def vet(lock: Lock, keys: Sequence[str], project: str, pnpm: Pnpm) -> None:
    """Refuse the nearest of some packages that the policy forbids."""

    def check(key: str) -> None:
        try:
            _check(lock, key, project, pnpm)
        except Forbidden as refusal:
            route, *_ = routes_in(graph_of(lock)).get(key, [()])
            raise refusal.at(route) from None

    if keys and pnpm.guard.policy:
        side_by_side(check, keys)


def _check(lock: Lock, key: str, project: str, pnpm: Pnpm) -> None:
    source, package = locked_source(lock, key, project), lock.package(key)
    policy = pnpm.guard.policy_for(source.identity)
    is_inner = source.kind == "copy" and "/node_modules/" in source.identity
    if policy is None or is_inner:  # a folder of a package has been judged with that
        return
    pnpm.guard.check_release(source.identity, package.version)
    if source.kind != "npm":
        return
    check_permitted(pnpm, package.name)
    if package.tarball and (denial := policy.of_registry(package.tarball, any_path=True)):
        raise Forbidden(source.identity, denial, ())
    if policy.most_patient and package.version:
        Releases(pnpm, package.name, package.version).check_age(package.version)
