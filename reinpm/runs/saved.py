"""Runs that outlive their host. The files on disk are the truth, so hosts can share a run."""

import re
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, lru_cache, partial
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from reinpm.analysis.bundles import read_bundle, write_bundle
from reinpm.analysis.workspace import without_scopes
from reinpm.base import codes
from reinpm.base.errors import ReinError
from reinpm.base.hints import JSON_HINTS, Hints
from reinpm.language.steps import Failed, Question, Request, Step, StepError
from reinpm.runs.launch import Runnable, launch
from reinpm.system.state import Format, locked, restored, state_folder, write_whole
from scopes.locations import repository_root

KEPT_DAYS = 30

_DAY = 24 * 60 * 60
_ID = re.compile("[0-9a-f]{16}")


class Run(NamedTuple):
    name: str
    project: str  # where its host stood
    started: str
    bundle: str  # the SHA-256 of the files that it started with
    inputs: dict[str, object]
    answers: dict[str, object]
    kind: str  # of the step that waits
    key: str


_FORMAT = Format("run", 1, partial(restored, Run), "stop the run, and start it again")


class RunStep(NamedTuple):
    run: str | None  # None if no run was started
    step: Step

    @property
    def kind(self) -> str:
        return self.step.kind

    def to_json(self) -> dict[str, Any]:
        return self.step.to_json() | ({"run": self.run} if self.run else {})


class Runs:
    """The saved runs, as the host of one project sees them."""

    def __init__(self, project: str) -> None:
        self._project = project
        self._folder = state_folder("runs")
        self._shown: dict[str, str] = {}  # the key that this host's client saw last, by run
        self._swept = 0.0

    def start(self, runnable: Runnable, inputs: Mapping[str, object]) -> RunStep:
        """The first step. A run is saved only if that step waits for an answer."""
        step = runnable.step(inputs, {}, Hints(JSON_HINTS.input))
        if step.kind == "error":
            return RunStep(None, step)
        id = secrets.token_hex(8)
        if step.kind == "done":
            return RunStep(id, step)
        bundle = write_bundle(runnable.examination, keep_folders=True)
        data = bundle.encode(errors="surrogateescape")
        name, now = runnable.examination.program.name, datetime.now(UTC).isoformat()
        digest = sha256(data).hexdigest()
        run = Run(name, self._project, now, digest, {**inputs}, {}, step.kind, step.key)
        self.sweep()
        with locked(self._folder):
            path = self._bundle(run)
            if not path.exists() or path.read_bytes() != data:
                write_whole(path, data)
            self._save(id, run)
        return self._show(id, step)

    def answer(self, id: str, value: object, key: str | None = None) -> RunStep:
        """The next step, or an error step that leaves the run as it was."""
        runnable = _revived(self._bundle(self._read(id)))
        with locked(self._folder):
            run = self._read(id)
            meant = self._shown.get(id, run.key) if key is None else key
            if meant != run.key:
                message = f"the run waits for `{run.key}`, not `{meant}`"
                error = StepError(
                    codes.KEY_NOT_WAITING,
                    message,
                    "`rein_status` gives the step that waits",
                    run.key,
                )
                return RunStep(id, Failed(error, run.answers))
            step = runnable.step(run.inputs, {**run.answers, run.key: value})
            if step.kind == "error":
                error = StepError(step.error.code, step.error.message, step.error.hint, run.key)
                return RunStep(id, Failed(error, run.answers, step.trace))
            if step.kind == "done":
                self._forget(id)
                return RunStep(id, step)
            self._save(id, run._replace(answers={**step.answers}, kind=step.kind, key=step.key))
            return self._show(id, step)

    def status(self, id: str) -> RunStep:
        run = self._read(id)
        return self._show(id, _revived(self._bundle(run)).step(run.inputs, run.answers))

    def stop(self, id: str) -> dict[str, Any]:
        """End a run, even a damaged one."""
        with locked(self._folder):
            self._forget(id)
        return {"run": id, "stopped": True}

    def live(self) -> list[dict[str, Any]]:
        """This project's runs, oldest first, after any that cannot be read."""
        return sorted(self._rows(), key=lambda row: row.get("started", ""))

    def sweep(self) -> None:
        """Clear what has lain untouched for `KEPT_DAYS`. It looks at most once a day."""
        now = time.time()
        if now - self._swept < _DAY or not self._folder.is_dir():
            return
        self._swept = now
        # A bundle is touched with each of its runs, and the extra day lets it outlast them all.
        with locked(self._folder):
            for path in self._folder.iterdir():
                days = KEPT_DAYS + (path.suffix == ".rein")
                with suppress(OSError):
                    if now - path.stat().st_mtime > days * _DAY:
                        path.unlink()

    def _rows(self) -> Iterator[dict[str, Any]]:
        for path in self._folder.glob("*.json"):
            try:
                run = _FORMAT.read(path)
            except (ReinError, OSError) as error:
                yield {"run": path.stem, "error": str(error)}
            else:
                if run and run.project == self._project:
                    waits = {"kind": run.kind, "key": run.key}
                    yield {"run": path.stem, "name": run.name, "started": run.started, **waits}

    def _show(self, id: str, step: Step) -> RunStep:
        if isinstance(step, Question | Request):
            self._shown[id] = step.key
        return RunStep(id, step)

    def _read(self, id: str) -> Run:
        if run := _FORMAT.read(self._file(id)):
            return run
        raise _unknown(id)

    def _save(self, id: str, run: Run) -> None:
        self._bundle(run).touch(0o600)
        _FORMAT.write(self._file(id), run._asdict())

    def _forget(self, id: str) -> None:
        self._shown.pop(id, None)
        try:
            self._file(id).unlink()
        except FileNotFoundError:
            raise _unknown(id) from None

    def _file(self, id: str) -> Path:
        if not _ID.fullmatch(id):
            raise _unknown(id)
        return self._folder / f"{id}.json"

    def _bundle(self, run: Run) -> Path:
        return self._folder / f"{run.bundle}.rein"


@cache
def runs_around(cwd: str) -> Runs:
    return Runs(repository_root(cwd) or cwd)


# A bundle is named by its content, so what is remembered of it cannot go stale.
@lru_cache(maxsize=128)
def _revived(path: Path) -> Runnable:
    data = path.read_bytes() if path.exists() else b""
    if sha256(data).hexdigest() != path.stem:
        raise _FORMAT.damaged(path)
    return launch(without_scopes(), read_bundle(data.decode(errors="surrogateescape"), str(path)))


def _unknown(id: str) -> ReinError:
    hint = f"a run is gone once it ends, is stopped, or lies idle for {KEPT_DAYS} days"
    return ReinError(
        codes.RUN_UNKNOWN,
        f"there is no run `{id[:80]}`",
        f"{hint}; `rein_list` gives the live ones",
    )
