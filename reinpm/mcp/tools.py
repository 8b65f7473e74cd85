"""The host's tools: which there are, what each needs, and what a call of one gives."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from reinpm.analysis import showing
from reinpm.api.context import Session
from reinpm.api.declaring import Operation, Parameter, contained
from reinpm.api.table import OPERATIONS
from reinpm.api.table.reading import INPUTS, NAME
from reinpm.base.errors import ReinError, listed, nearest
from reinpm.base.reporter import Reporter
from reinpm.base.text import escaped, to_json
from reinpm.language.steps import Step, error_step
from reinpm.runs.launch import launch
from reinpm.runs.saved import Runs

# Every tool on offer takes room in the agent's context, so the others wait for `--allow`.
_STANDARD = {"rein_programs": "list", "rein_show": "show", "rein_check": "check"}
_RUN_ID = {"run_id": Parameter("The `run` of a step from `rein_start`.", required=True)}


class Tool(NamedTuple):
    capability: str
    operation: Operation
    standard: bool = True  # on offer though no `--allow` names it
    read_only: bool = True
    as_text: Callable[[Any], str] = to_json


class Reply(NamedTuple):
    value: Any
    text: str
    failed: bool
    notices: Sequence[str]  # what a command would print to stderr, which no agent sees


class Toolbox:
    """The tools of one host. Calls may come from several threads at once."""

    def __init__(self, session: Session, runs: Runs) -> None:
        self._session = session
        self._tools = {**_run_tools(runs), **_table_tools()}

    def offered(self) -> dict[str, Tool]:
        allowlist = self._session.allowlist
        return {
            name: tool
            for name, tool in self._tools.items()
            if allowlist.allows(tool.capability)
            and (tool.standard or tool.capability in allowlist.added)
        }

    def call(self, name: str, arguments: object) -> Reply:
        """Whatever goes wrong is an answered too: an error step, from a tool that steps."""
        tool = self._tools.get(name)
        stepping = tool is not None and tool.capability == "step"
        notices: list[str] = []
        session = self._session._replace(reporter=Reporter(notice=notices.append))
        try:
            with contained():
                if tool is None:
                    offered = self.offered()
                    hint = nearest(name, offered) or f"the tools are {listed(offered)}"
                    raise ReinError(f"there is no tool `{name}`", hint)
                session.allowlist.require(tool.capability)
                given = tool.operation.checked(name, arguments)
                value = tool.operation.perform(session, **given)
                failed = stepping and isinstance(value, dict) and value.get("kind") == "error"
                return Reply(value, tool.as_text(value), failed, notices)
        except ReinError as error:
            value = error_step(error) if stepping else {"error": str(error)}
            return Reply(value, to_json(value), True, notices)


def _table_tools() -> dict[str, Tool]:
    names = {capability: name for name, capability in _STANDARD.items()}
    tools = {
        names.get(capability, f"rein_{capability}"): Tool(
            capability, operation, capability in names, operation.reach != "changes"
        )
        for capability, operation in OPERATIONS.items()
    }
    source = tools["rein_show"]._replace(as_text=lambda shown: escaped(showing.as_text(shown)))
    return tools | {"rein_show": source}


def _run_tools(runs: Runs) -> dict[str, Tool]:
    def start(session: Session, name: str, inputs: dict[str, object] | None = None) -> Step:
        return runs.start(session.on(name, launch), inputs or {})

    starting = Operation(
        "Start a run of a Rein program. Gives its first step, with the run's id as `run`. "
        "For a step of kind `question`, call `rein_answer`; for `request`, do the `instruction` "
        "and then call `rein_answer`; for `done`, do the `instruction`.",
        start,
        {"name": NAME, "inputs": INPUTS},
    )
    answering = Operation(
        "Answer the step that a run waits on, and get the next step. "
        "After a wrong value, the run waits on the same key.",
        lambda _, run_id, value, key=None: runs.answer(run_id, value, key),
        {
            **_RUN_ID,
            "value": Parameter(
                "A boolean, one of the step's `options`, or an object with a struct's fields.",
                ("boolean", "string", "object"),
                required=True,
            ),
            "key": Parameter("The `key` that is answered. If given, a repeated call does no harm."),
        },
    )
    status = Operation(
        "Give the step that a run waits on.", lambda _, run_id: runs.status(run_id), _RUN_ID
    )
    stopping = Operation("End a run before its end.", lambda _, run_id: runs.stop(run_id), _RUN_ID)
    listing = Operation("List the live runs of this project.", lambda _: runs.live())
    return {
        "rein_start": Tool("step", starting, read_only=False),
        "rein_answer": Tool("step", answering, read_only=False),
        "rein_status": Tool("step", status),
        "rein_stop": Tool("step", stopping, read_only=False),
        "rein_list": Tool("step", listing),
    }
