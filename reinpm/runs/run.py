"""One run: its moves so far, and what an answer, a correction or a stop does to it."""

import os
from collections.abc import Callable
from copy import copy
from typing import Any, NamedTuple

from reinpm.base import codes
from reinpm.base.codes import code
from reinpm.base.errors import ReinError, listed
from reinpm.language.answers import Unfit, accept
from reinpm.language.keys import Keys
from reinpm.language.steps import Done, Failed, Question, Request, Step, StepError
from reinpm.language.units import Unit
from reinpm.language.walk import Walk
from reinpm.runs.journal import Head, Move, RunJournal, ShownStep, State, damaged, now, state_after

RUN_ENDED = code("run-ended", "The run is stopped, or is done and takes no more answers.")
KEY_NOT_ANSWERED = code("key-not-answered", "The run holds no such answer to take back.")

Reached = Question | Request | Done


class RunStep(NamedTuple):
    """A step of a run. A refusal is an error step, with the step that is `waiting`."""

    run: str | None  # None if no run was started, or it is not on record
    number: int | None
    step: Step
    waiting: Question | Request | None = None
    answered: int | None = None  # the number of the last answer that stands

    @property
    def kind(self) -> str:
        return self.step.kind

    def to_json(self) -> dict[str, Any]:
        place = {"run": self.run, "number": self.number}
        place = {name: value for name, value in place.items() if value is not None}
        waiting = {"waiting": self.waiting.to_json() | place} if self.waiting else {}
        return self.step.to_json() | place | waiting


class Run:
    """Each change adds to `moves`. One that is refused raises `ReinError`, and adds nothing."""

    def __init__(
        self, id: str, journal: RunJournal, entry: Callable[[], Unit], store: str, path: str
    ) -> None:
        """`entry` gives the first function. The journal is at `path`, in the folder `store`."""
        self.id, self.entry = id, entry
        self.head: Head = journal.head
        self.moves: list[Move] = []
        self._store, self._path = store, path
        self._programs = {program.folder: program for program in self.head.programs}
        self._standing: list[Move] = []  # the answers that have not been taken back
        self._walked: tuple[Walk, Reached] | None = None
        for move in journal.moves:
            self._add(move)

    @property
    def state(self) -> State:
        return state_after(self.moves[-1])

    @property
    def answers(self) -> dict[str, object]:
        return {move["key"]: move["value"] for move in self._standing}

    def begin(self, at: str) -> None:
        self._walked = self._replay(self.answers)
        self._add({"event": "start", "at": at, "step": self._shown(1)})

    def reply(self) -> RunStep:
        """Where the run stands, even once it is done."""
        self._refuse_if_stopped()
        answered = self._standing[-1]["number"] if self._standing else None
        return RunStep(self.id, self._number, self._as_kept(self._reached()), None, answered)

    def refusal(self, error: ReinError) -> RunStep:
        """An error step, with the step that still waits."""
        if self.state != "waiting":
            return RunStep(self.id, None, Failed(error, self.answers))
        reply = self.reply()
        waiting = reply.step
        assert isinstance(waiting, Question | Request)
        keyed = StepError(error.code, error.message, error.hint, waiting.key)
        return reply._replace(step=Failed(keyed, waiting.answers, waiting.trace), waiting=waiting)

    def answer(self, value: object, named: str | None, at: str | None) -> None:
        """`named` is a step's key or number, perhaps with a field; None means the last step."""
        self._refuse_if_stopped()
        last, waits = self.moves[-1], self.state == "waiting"
        steps: list[ShownStep | Move] = [last["step"]] if waits else []
        steps += [last] if last["event"] == "answer" else []
        meant = next((step for step in steps if named is None or _names(named, step)), None)
        if meant is None and named is not None:
            whole, _, field = named.rpartition(".")
            meant = next((step for step in steps if _names(whole, step)), None)
            value = {field: value}
        if meant is last and self._is_same(value, last):
            return
        if meant is None or meant is last:
            raise self._not_waiting(named)
        step = self._reached()
        assert self._walked
        assert step.kind != "done"
        walk, self._walked = self._walked[0], None  # an error leaves the walk of no use
        walk.give(step.key, copy(value))  # the caller may go on to change its own
        self._walked = walk, walk.advance()
        number = self._number
        self._add(
            {
                "event": "answer",
                "at": at,
                "number": number,
                "key": step.key,
                "value": walk.answers[step.key],
                "step": self._shown(number + 1),
            }
        )

    def back(self, named: str | None) -> None:
        """Take back an answer and all after it; with no name, the last."""
        self._refuse_if_stopped()
        last = self.moves[-1]
        if named is not None and last["event"] == "back" and _names(named, last):
            return
        for count, move in reversed(list(enumerate(self._standing))):
            if named is None or _names(named, move):
                kept = {each["key"]: each["value"] for each in self._standing[:count]}
                self._walked = self._replay(kept)
                number, key, step = move["number"], move["key"], self._shown(self._number + 1)
                self._add(
                    {"event": "back", "at": now(), "number": number, "key": key, "step": step}
                )
                return
        if not self._standing:
            raise ReinError(KEY_NOT_ANSWERED, "the run holds no answer to take back")
        latest = (f"{move['number']} ({move['key']})" for move in reversed(self._standing[-10:]))
        hint = f"its latest answers are {listed(latest, quote='')}"
        raise ReinError(KEY_NOT_ANSWERED, f"the run holds no answer to `{named}`", hint)

    def stop(self) -> None:
        if self.state != "stopped":
            self._add({"event": "stop", "at": now()})

    @property
    def _number(self) -> int:
        return self.moves[-1]["step"]["number"]

    def _add(self, move: Move) -> None:
        self.moves.append(move)
        if move["event"] == "answer":
            self._standing.append(move)
        elif move["event"] == "back":
            while self._standing and self._standing[-1]["number"] >= move["number"]:
                self._standing.pop()

    def _replay(self, answers: dict[str, object]) -> tuple[Walk, Reached]:
        inputs = {name: str(value) for name, value in self.head.inputs.items()}
        walk = Walk(self.entry(), inputs, answers)
        return walk, walk.advance()

    def _reached(self) -> Reached:
        if self._walked is None:
            try:
                walked = self._replay(self.answers)
            except (StepError, KeyError):
                raise damaged(self._path) from None
            _, step = walked
            if getattr(step, "key", None) != self.moves[-1]["step"].get("key"):
                raise damaged(self._path)
            self._walked = walked
        _, step = self._walked
        return step

    def _shown(self, number: int) -> ShownStep:
        step = self._reached()
        shown: ShownStep = {"number": number, "kind": step.kind}
        if step.kind != "question":
            shown["instruction"] = step.instruction
        if step.kind != "done":
            shown["key"], shown["asked"] = step.key, step.asked
        return shown

    def _as_kept(self, step: Reached) -> Reached:
        """A folder of the user's own is named for as long as it is there."""
        folder = step.program_dir
        program = self._programs.get(folder or "")
        if program and program.kept and (program.fetched or not os.path.isdir(program.folder)):
            folder = os.path.join(self._store, program.kept)
        ships_files = program is not None and program.ships_files
        return step._replace(program_dir=folder, ships_files=ships_files, digest=self.head.digest)

    def _is_same(self, value: object, answer: Move) -> bool:
        if value == answer["value"] and type(value) is type(answer["value"]):
            return True
        try:
            return any(
                accept(value, field, unit) == accept(answer["value"], field, unit)
                for field, unit in Keys(self.entry()).fields(answer["key"])
            )
        except Unfit:
            return False

    def _not_waiting(self, named: str | None) -> ReinError:
        earlier = next((move for move in self._standing if _names(named or "", move)), None)
        if self.state == "done":
            hint = "to change an answer, take it back first"
            return ReinError(RUN_ENDED, f"the run `{self.id}` is done", hint)
        message = f"the run waits for `{self.moves[-1]['step']['key']}`, not "
        hint = f"the step that waits is number {self._number}"
        if earlier is None:
            return ReinError(codes.KEY_NOT_WAITING, f"{message}`{named}`", hint)
        hint += f"; to change answer {earlier['number']}, take it back first"
        return ReinError(codes.KEY_NOT_WAITING, f"{message}`{earlier['key']}`", hint)

    def _refuse_if_stopped(self) -> None:
        if self.state == "stopped":
            raise ReinError(RUN_ENDED, f"the run `{self.id}` was stopped", "start another")


def _names(word: str, step: ShownStep | Move) -> bool:
    return word in (step["key"], str(step["number"]))
