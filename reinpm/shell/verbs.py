"""What each verb of the shell does."""

import os
from typing import Any, NamedTuple

from reinpm.analysis.checking import Report, check
from reinpm.analysis.listing import scope_of
from reinpm.analysis.showing import show
from reinpm.api.allowlist import CAPABILITIES, SHELL_VERBS, unknown_capability
from reinpm.api.context import Session
from reinpm.api.table import OPERATIONS
from reinpm.base.errors import ReinError, listed, nearest
from reinpm.language.keys import Keys
from reinpm.language.steps import Hints, Step, error_of
from reinpm.runs.launch import Runnable, launch
from reinpm.shell.grammar import VERBS, Line, usage

SUBJECTS = ("vars", "graphs", "status")

_HINTS = Hints('`run PROGRAM {{"{name}": "{value}"}}`', "`set {key} <value>`")


class Stepped(NamedTuple):
    """A step, and the kept answers that were left out because its program never asks them."""

    step: Step
    runnable: Runnable
    unused: list[str]

    def to_json(self) -> Step:
        return self.step | {"unused": self.unused} if self.unused else self.step


class Shell:
    """Each verb is the method of its name. It returns JSON values, or a value with `to_json`."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.answers: dict[str, str] = {}
        self.waiting: Step | None = None  # the last step, if it asked for an answer

    def perform(self, line: Line) -> Any:
        return getattr(self, line.verb)(*line.arguments)

    def load(self, path: str) -> dict[str, Any]:
        """Only the path is kept, so every later verb sees the files as they are then."""
        self._session.allowlist.require("load")
        path = os.path.abspath(os.path.expanduser(path))
        name = self._session.on(path, show)["name"]
        visible = self._session.read(lambda catalog: catalog.find(name))
        before = self._session.loaded.get(name, visible.path if visible else path)
        self._session = self._session._replace(loaded={**self._session.loaded, name: path})
        return {"name": name, "path": path} | ({} if before == path else {"shadows": before})

    def compile(self, name: str) -> Report:
        self._require("compile", "check")
        return self._session.on(name, lambda catalog, program: check(catalog, [program]))

    def run(self, name: str, inputs: dict[str, object]) -> Stepped:
        self._require("run", "step")
        runnable = self._session.on(name, launch)
        keys = Keys(runnable.entry)
        asked = {key: value for key, value in self.answers.items() if keys.fields(key)}
        step = _unless_error(runnable.step(inputs, asked, _HINTS))
        self.waiting = step if "key" in step else None
        return Stepped(step, runnable, [key for key in self.answers if key not in asked])

    def set(self, key: str, value: str) -> dict[str, str]:
        self.answers[key] = value
        return {"key": key, "value": value}

    def get(self, key: str) -> str:
        if key not in self.answers:
            hint = nearest(key, self.answers) or "`show vars` lists those that are"
            raise ReinError(f"`{key}` is not set", hint)
        return self.answers[key]

    def unset(self, key: str) -> dict[str, str]:
        value = self.get(key)
        del self.answers[key]
        return {"key": key, "value": value}

    def show(self, subject: str) -> Any:
        match subject.lower():
            case "vars":
                return dict(self.answers)
            case "graphs":
                return self.programs()
            case "status":
                allowed = [name for name in CAPABILITIES if self._session.allowlist.allows(name)]
                return {
                    "folder": os.getcwd(),
                    "loaded": list(self._session.loaded),
                    "vars": len(self.answers),
                    "waiting": self.waiting and self.waiting["key"],
                    "allowed": allowed,
                    "denied": [name for name in CAPABILITIES if name not in allowed],
                }
        raise ReinError(f"`show` cannot show `{subject}`", f"it shows {listed(SUBJECTS)}")

    def call(self, capability: str, arguments: dict[str, object]) -> Any:
        if capability in SHELL_VERBS:
            self._require(capability)
            raise ReinError(f"`{capability}` has a verb of its own", f"write `{usage(capability)}`")
        if capability not in OPERATIONS:
            raise unknown_capability(capability)
        result = self._session.call(capability, arguments)
        return _unless_error(result) if capability == "step" else result

    def help(self) -> dict[str, str]:
        calls = {
            f"call {name} {{{', '.join(operation.parameters)}}}": operation.summary.split(".")[0]
            for name, operation in OPERATIONS.items()
            if self._session.allowlist.allows(name)
        }
        return {usage(name): verb.summary for name, verb in VERBS.items()} | calls

    def quit(self) -> None:
        """Whoever reads the lines stops."""

    def programs(self) -> list[dict[str, str]]:
        """The loaded programs, then the visible ones if they may be listed."""
        loaded = self._session.loaded
        rows = [{"name": name, "scope": "loaded", "path": path} for name, path in loaded.items()]
        if self._session.allowlist.allows("list"):
            rows += (
                {"name": program.name, "scope": scope_of(program), "path": program.path}
                for program in self._session.read(lambda catalog: catalog.visible())
                if program.name not in loaded
            )
        return rows

    def _require(self, *capabilities: str) -> None:
        for capability in capabilities:
            self._session.allowlist.require(capability)


def _unless_error(step: Step) -> Step:
    if step["kind"] == "error":
        raise error_of(step)
    return step
