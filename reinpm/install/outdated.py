"""Find the installed programs that have newer releases, asking all their sources at once."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

from reinpm.analysis.listing import scope_of
from reinpm.base.errors import ReinError
from reinpm.base.reporter import SILENT, Reporter
from reinpm.install.target import read_scope
from reinpm.pnpm.driver import Pnpm
from reinpm.registry.releases import Releases
from resolver.identity import Source, source_of
from resolver.versions import best_fit, ordered, releases, tagged_versions
from scopes.catalog import Program
from scopes.locations import target_scope, user_scope
from scopes.lockfile import locked_commit
from scopes.receipt import RECEIPT, committed_files

_AT_ONCE = 16  # enough to hide the wait, and few enough for one server

Refs = Mapping[str, str]


class Behind(NamedTuple):
    """Versions, or for a git source commits. `wanted` is where `update` goes."""

    name: str
    scope: str
    current: str | None  # None if its files are not there
    wanted: str | None  # None if nothing fits its range or ref any more
    latest: str | None
    source: str
    ref: str | None  # the branch or tag that it follows
    tags: Mapping[str, str]  # the release tag of each of those commits that has one


class Survey(NamedTuple):
    rows: list[Behind]
    failures: list[ReinError]  # one for each source that could not be asked

    def to_json(self) -> list[dict[str, Any]]:
        return [row._asdict() for row in self.rows]


def outdated(cwd: str, *, globally: bool = False, reporter: Reporter = SILENT) -> Survey:
    """Survey the project's scope, else the user's. Folders and tarballs have no releases."""
    contents = read_scope(target_scope(cwd, globally) or user_scope())
    pnpm, npm = (
        Pnpm(cwd if contents.scope.kind == "project" else None, reporter),
        contents.scope.npm,
    )
    lock = (committed_files(f"{npm}/{RECEIPT}")[1] or committed_files(npm)[1]).decode("latin-1")
    sources: dict[str, list[tuple[Program, Source]]] = {}
    for program in filter(None, map(contents.installed, sorted(contents.specs))):
        source = source_of(program)
        if source and source.kind in ("npm", "git"):
            # Aliases of one package, and folders of one repository, share a question.
            address = (
                source.identity if source.kind == "npm" else str(program.spec).partition("#")[0]
            )
            sources.setdefault(address, []).append((program, source))
    survey, pool = Survey([], []), ThreadPoolExecutor(_AT_ONCE)
    try:
        pending = [pool.submit(_ask, pnpm, lock, each) for each in sources.values()]
        for number, answer in enumerate(pending):
            reporter.progress(f"asking for releases: {number} of {len(pending)} sources")
            try:
                survey.rows.extend(answer.result())
            except ReinError as failure:
                survey.failures.append(failure)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    survey.rows.sort(key=lambda row: row.name)
    return survey


def _ask(pnpm: Pnpm, lock: str, programs: list[tuple[Program, Source]]) -> list[Behind]:
    first, source = programs[0]
    judge: Callable[[Program, Source], Behind | None]
    if source.kind == "npm":
        judge = partial(_on_npm, Releases(pnpm, source.identity.removeprefix("npm:")))
    else:
        failed = f"cannot look up `{first.name}` ({source.identity})"
        judge = partial(_in_git, pnpm.refs(str(first.spec), failed), lock)
    return [row for each in programs if (row := judge(*each))]


def _on_npm(package: Releases, program: Program, source: Source) -> Behind | None:
    current, latest = program.manifest.version, package.tags.get("latest")
    wanted = package.choose(source.range or "latest", current).version
    # A prerelease may be ahead of `latest`.
    if current == wanted and ordered([current or "", latest or ""])[-1:] == [current]:
        return None
    return _row(program, source, current, wanted, latest, {})


def _in_git(refs: Refs, lock: str, program: Program, source: Source) -> Behind | None:
    tags = tagged_versions(ref.removeprefix("refs/tags/") for ref in refs)
    commits = {version: refs[f"refs/tags/{tag}"] for version, tag in tags.items()}
    current = None if program.absent else locked_commit(lock, program.name)
    if source.range:
        own = best_fit(commits, source.range)
        wanted = commits.get(own or "")
    else:
        own = (source.ref or "").removeprefix("v")
        wanted = _commit_of(source.ref or "HEAD", refs, current)
    latest = wanted
    if (source.range or own in commits) and releases(commits):
        latest = commits[ordered([own or "", *releases(commits)])[-1]]
    if current == wanted == latest:
        return None
    named = {commits[v]: tag for v, tag in tags.items() if commits[v] in (current, wanted, latest)}
    return _row(program, source, current, wanted, latest, named)


def _commit_of(ref: str, refs: Refs, current: str | None) -> str | None:
    names = (f"{kind}{ref}" for kind in ("", "refs/", "refs/tags/", "refs/heads/"))
    pinned = current if current and current.startswith(ref.lower()) else None
    return next((refs[name] for name in names if name in refs), pinned)


def _row(
    program: Program,
    source: Source,
    current: str | None,
    wanted: str | None,
    latest: str | None,
    tags: Mapping[str, str],
) -> Behind:
    scope = scope_of(program)
    return Behind(program.name, scope, current, wanted, latest, source.identity, source.ref, tags)
