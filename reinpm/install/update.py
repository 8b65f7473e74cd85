"""Move installed programs, and their dependencies, to the newest that their specs allow."""

import os
import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import partial

from reinpm.base import codes
from reinpm.base.errors import ReinError, listed
from reinpm.base.reporter import SILENT, Reporter
from reinpm.install.changes import Change
from reinpm.install.local_sources import is_as_kept
from reinpm.install.plan import Plan
from reinpm.install.scratch import Resolved, npm_spec, resolve
from reinpm.install.stage import Stage
from reinpm.install.target import check_installed, live_folder, read_scope, scope_to_change
from reinpm.install.transaction import rehearse, transact
from reinpm.pnpm.driver import Pnpm
from reinpm.registry.sources import SourceRequest
from resolver.identity import identify, without_credentials
from scopes.catalog import ScopeContents
from scopes.locations import Scope

_VERSION = r"\d+\.\d+\.\d+(?:[-+][\w.+-]+)?"


def update(
    cwd: str,
    names: Sequence[str] = (),
    *,
    globally: bool = False,
    latest: bool = False,
    force: bool = False,
    reporter: Reporter = SILENT,
) -> list[Change]:
    """Update the names, or else every program. With `latest`, ranges do not hold them back."""
    pnpm = Pnpm(None if globally else cwd, reporter)
    scope = scope_to_change(cwd, globally)
    planner = partial(_plan, cwd, names, latest, pnpm, scope)
    return transact(scope, planner, pnpm, cwd, force)


def staged_update(
    cwd: str, scope: Scope, name: str, *, latest: bool = False, reporter: Reporter = SILENT
) -> AbstractContextManager[Stage | None]:
    """The scope as `update NAME` would leave it, to look at. The live one does not change."""
    pnpm = Pnpm(cwd if scope.kind == "project" else None, reporter)
    return rehearse(scope, partial(_plan, cwd, [name], latest, pnpm, scope), pnpm)


def _plan(cwd: str, names: Sequence[str], latest: bool, pnpm: Pnpm, scope: Scope) -> Plan | None:
    contents = read_scope(scope)
    check_installed(contents, names, "update", cwd)
    live = live_folder(contents.scope)
    chosen = dict.fromkeys(names or filter(contents.installed, contents.specs))
    requests = []
    for name in chosen:
        request = _request(name, contents.specs[name], live, latest, pnpm)
        source = request.source
        if source.kind == "link":  # it is always as new as its folder
            continue
        is_local = source.kind != "git" and os.path.isabs(source.identity)
        if is_local and not os.path.exists(source.identity):
            lost = f"`{name}` came from {source.identity}, which has gone"
            if names:
                raise ReinError(
                    codes.SOURCE_MISSING,
                    f"cannot update: {lost}",
                    "put it back, or install another source",
                )
            pnpm.reporter.notice(f"{lost}; it stays as it is")
            continue
        if (
            is_local
            and _waits_on_source(contents, name)
            and is_as_kept(live, name, source.identity)
        ):
            continue
        requests.append(request)
    if not requests:
        return None
    fresh = [
        _within(each, contents.specs[each.name], live) for each in resolve(requests, pnpm, live)
    ]
    specs = {**contents.specs, **{each.name: each.spec for each in fresh}}
    return Plan("update", listed(names) if names else "the programs", specs, fresh)


def _waits_on_source(contents: ScopeContents, name: str) -> bool:
    """Whether only new files at its source could change a program."""
    program = contents.installed(name)
    if program is None or program.warning or name in contents.drifted:
        return False
    return not program.manifest.dependencies


def _request(name: str, spec: str, live: str, latest: bool, pnpm: Pnpm) -> SourceRequest:
    source = identify(name, spec, live)
    if source.kind == "npm":
        spec = f"{source.identity}@{'latest' if latest else source.range or 'latest'}"
    elif source.kind == "git" and source.range and latest:
        from resolver.versions import best_fit, tagged_versions

        if newest := best_fit(tagged_versions(pnpm.tags(spec, f"cannot update `{name}`")), "*"):
            spec = re.sub(r"(?<=[#&]semver:)[^&]*", f"^{newest}", spec)
    shown = f"`{name}` ({without_credentials(source.identity)})"
    return SourceRequest(shown, spec, identify(name, spec, live), name)


def _within(found: Resolved, old_spec: str, live: str) -> Resolved:
    """An npm spec in the style of the old one: `^1.0.0` becomes `^1.2.0`, and `1.x` stays."""
    if found.version is None:
        return found
    old = identify(found.name, old_spec, live)
    if plain := re.fullmatch(rf"([~^=]?){_VERSION}", old.range or ""):
        return found._replace(spec=npm_spec(found.name, old.identity, plain[1] + found.version))
    return found._replace(spec=old_spec) if found.request.source.range == old.range else found
