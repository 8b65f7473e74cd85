"""The one way a scope changes: lock it, build a stage, judge the stage, swap it in."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from reinpm.base import codes
from reinpm.base.errors import ReinError
from reinpm.base.reporter import Reporter
from reinpm.install import edits
from reinpm.install.admission import admit
from reinpm.install.changes import Change, changes_in
from reinpm.install.plan import Plan
from reinpm.install.stage import Stage
from reinpm.install.swap import recover, stage_beside, swap
from reinpm.install.target import live_folder, read_scope
from reinpm.pnpm.driver import Pnpm
from reinpm.system.locking import folder_lock
from scopes.catalog import ScopeContents
from scopes.locations import Scope, scope_at

Planner = Callable[[ScopeContents], Plan | None]  # None: there is nothing to do

_ATTEMPTS = 5


def transact(scope: Scope, planner: Planner, pnpm: Pnpm, cwd: str, force: bool) -> list[Change]:
    """Carry out a plan, whole or not at all, and return what changed."""
    with _locked(scope, pnpm.reporter, "change") as scope:
        for _ in range(_ATTEMPTS):
            with _new_stage(scope) as stage:
                try:
                    plan = planner(read_scope(scope))
                    if plan is None:
                        return []
                    stage.build(plan, pnpm, force)
                    changes = changes_in(stage)
                    if stage.endangered and not (force or plan.verb == "restore"):
                        raise edits.refusal(stage.endangered)
                    notices = admit(stage, plan, changes, cwd, force)
                except FileNotFoundError:
                    if not stage.snapshot.is_stale():
                        raise
                else:  # only a stage that was judged can go live
                    if not stage.snapshot.is_stale():
                        _commit(stage, pnpm.reporter)
                        for notice in notices:
                            pnpm.reporter.notice(notice.replace(stage.path, scope.npm))
                        return changes
            pnpm.reporter.progress(f"{scope.npm} has changed meanwhile; starting again")
    raise ReinError(
        codes.SCOPE_BUSY,
        f"{scope.npm} changed during each of {_ATTEMPTS} attempts, so nothing was done",
        "stop whatever is writing there, and try again",
    )


@contextmanager
def rehearse(scope: Scope, planner: Planner, pnpm: Pnpm) -> Iterator[Scope]:
    """The scope as a plan would leave it. Nothing is judged, and nothing goes live."""
    with _locked(scope, pnpm.reporter, "try out a change in") as scope, _new_stage(scope) as stage:
        plan = planner(read_scope(scope))
        if plan:
            stage.build(plan, pnpm, force=False)
        yield stage.scope if plan else scope


@contextmanager
def _locked(scope: Scope, reporter: Reporter, verb: str) -> Iterator[Scope]:
    live = live_folder(scope)
    try:
        with folder_lock(scope.path, reporter, f"finish changing {scope.path}"):
            if os.path.lexists(live) and not os.path.isdir(live):
                raise ReinError(
                    codes.SYSTEM, f"{live} is not a folder", "move it away: programs install there"
                )
            if os.path.isdir(live) and not os.access(live, os.W_OK):
                raise PermissionError(0, "it is read-only", live)
            recover(live)
            yield scope_at(scope.kind, scope.path)
    except OSError as error:
        raise ReinError(
            codes.SYSTEM,
            f"cannot {verb} {scope.path}: {error.strerror or error}{_where(error, live)}",
            "check that it is a folder that you may write, on a disk with room",
        ) from None


def _where(error: OSError, live: str) -> str:
    path = str(error.filename or "")
    return f" ({path})" if path and not path.startswith(os.path.dirname(live)) else ""


@contextmanager
def _new_stage(scope: Scope) -> Iterator[Stage]:
    live = live_folder(scope)
    with stage_beside(live) as path:
        stage = Stage(scope, live, path)
        try:
            yield stage
        except ReinError as error:  # the stage's path would mean nothing to a user
            error.message = error.message.replace(path, scope.npm)
            error.hint = error.hint and error.hint.replace(path, scope.npm)
            raise
        finally:
            stage.snapshot.wait()


def _commit(stage: Stage, reporter: Reporter) -> None:
    for each in stage.endangered:
        edits.save(each.folder, each.name, reporter)
    swap(stage.path, stage.live)
    # The old folder is about to be removed, and nothing stops an editor up to the last moment.
    if stage.snapshot.differs_from(stage.path):
        edits.save(stage.path, "npm", reporter)
