"""Judge a stage before it goes live: what installs, runs; and what ran, still runs."""

from collections.abc import Sequence

from reinpm.analysis.gate import Examination
from reinpm.analysis.refusal import describe_failures
from reinpm.analysis.workspace import Workspace
from reinpm.base import codes
from reinpm.base.errors import ReinError, listed
from reinpm.install.changes import Change
from reinpm.install.packages import check_no_credentials
from reinpm.install.plan import Plan
from reinpm.install.scratch import not_a_program
from reinpm.install.stage import Stage
from resolver.identity import is_users_own
from scopes.catalog import Catalog, Program, catalog_from, installed_at
from scopes.locations import Scope
from scopes.receipt import committed_files


def admit(stage: Stage, plan: Plan, changes: Sequence[Change], cwd: str, force: bool) -> list[str]:
    """Refuse a stage that may not go live. Returns the notices for one that may."""
    scopes = _scopes_in_force(cwd, stage.before)
    before = Catalog(scopes)
    staged = [stage.scope if scope == stage.before else scope for scope in scopes]
    # A program of the user's must run wherever the user stands.
    alone = [s for s in staged if s.kind != "project" or stage.scope.kind == "project"]
    changed = {change.name.partition(" > ")[0] for change in changes}
    if plan.verb == "restore":  # it follows the committed files, wherever they lead
        return _after_restore(Catalog(alone), stage.scope, changed)
    check_no_credentials(stage.path, committed_files(stage.live)[1])
    asked = [each for each in plan.fresh if plan.verb == "install" or each.name in changed]
    catalog = Catalog(alone)
    programs = [_program(catalog, stage.scope, each.name, each.request.shown) for each in asked]
    notices = _what_installs_runs(catalog, programs, plan)
    added = [change.name for change in changes if change.old is None]
    notices += (text for name in added if (text := _shadowing(before, stage.before, name)))
    # A name that nothing had can only mend what called it.
    if len(added) < len(changes) or any(map(before.find, added)):
        notices += _what_ran_still_runs(before, Catalog(staged), plan, force)
    return notices


def _scopes_in_force(cwd: str, target: Scope) -> list[Scope]:
    scopes = list(catalog_from(cwd).scopes)
    # A project scope that is not there yet would be the closest.
    return scopes if target in scopes else [target, *scopes]


def _program(catalog: Catalog, scope: Scope, name: str, shown: str) -> Program:
    program = catalog.scopes[scope].installed(name)
    if program is None or program.absent:
        raise not_a_program(shown, installed_at(f"{scope.npm}/node_modules/{name}", name, scope))
    return program


def _what_installs_runs(catalog: Catalog, programs: list[Program], plan: Plan) -> list[str]:
    failing = Workspace(catalog).gate.failing(programs)
    if refused := [each for each in failing if not each.lacks_only_peers]:
        raise ReinError(
            codes.REFUSED, f"{plan.failed}: {_names(refused)} would not run\n\n{_details(refused)}"
        )
    return [
        f"{_names([each])} cannot run until its peers are installed\n{_details([each])}"
        for each in failing
    ]


def _what_ran_still_runs(before: Catalog, after: Catalog, plan: Plan, force: bool) -> list[str]:
    failing = Workspace(after).gate.failing(filter(_can_call_others, after.visible()))
    olds = {
        each: old
        for each in failing
        if (old := before.find(each.program.name)) and _home(old) == _home(each.program)
    }
    failed = {each.program.name for each in Workspace(before).gate.failing(olds.values())}
    broken = [each for each in olds if each.program.name not in failed]
    if broken and not force:
        raise ReinError(
            codes.WOULD_BREAK,
            f"{plan.failed}: it would break {_names(broken)}\n\n{_details(broken)}\n",
            "add --force to go ahead",
        )
    return [f"{_names(broken)} can no longer run\n{_details(broken)}"] if broken else []


def _after_restore(catalog: Catalog, scope: Scope, names: set[str]) -> list[str]:
    programs = filter(None, map(catalog.scopes[scope].installed, sorted(names)))
    # A link's bindings are fetched only after this.
    fetched = [program for program in programs if not is_users_own(program)]
    failing = Workspace(catalog).gate.failing(fetched)
    return [f"{_names([each])} cannot run\n{_details([each])}" for each in failing]


def _shadowing(before: Catalog, target: Scope, name: str) -> str | None:
    other = before.find(name)
    if other is None or other.scope is None or other.scope == target:
        return None
    order = list(before.scopes)
    verb = "shadows" if order.index(target) < order.index(other.scope) else "is shadowed here by"
    return f"`{name}` {verb} the program of that name in the {other.scope.kind} scope, {other.path}"


def _can_call_others(program: Program) -> bool:
    return is_users_own(program) or bool(program.manifest.dependencies or program.manifest.peers)


def _home(program: Program) -> str | None:
    return program.scope.path if program.scope else None


def _names(examinations: Sequence[Examination]) -> str:
    return listed(each.program.name for each in examinations)


def _details(examinations: Sequence[Examination]) -> str:
    return "\n".join(describe_failures(each.failures) for each in examinations)
