"""Give the next step of a checked program for the answers so far. Pure: it keeps nothing."""

from collections.abc import Mapping
from functools import partial

from reinpm.base import codes
from reinpm.base.errors import listed, nearest
from reinpm.base.hints import Hints
from reinpm.language.answers import Asked, Unfit, Value, accept, as_object, describe
from reinpm.language.evaluator import Budget, Frame, HandOff, Needs, Said
from reinpm.language.keys import MAX_ENTRIES, Keys, key_of
from reinpm.language.steps import Done, Failed, Question, Request, Step, StepError
from reinpm.language.tree import Field
from reinpm.language.units import Unit


def step(
    entry: Unit, inputs: Mapping[str, object], answers: Mapping[str, object], hints: Hints
) -> Step:
    """The question, request, final instruction or error that these answers lead to."""
    walk = _Walk(entry, answers)
    try:
        walk.check_answers(hints)
        return walk.start(_checked_inputs(entry, inputs, hints))
    except StepError as error:
        return Failed(error, walk.answers, walk.trace)


def opening(entry: Unit) -> Step | None:
    """The first step, with `<name>` standing for each input; None if it takes more to tell."""
    try:
        return _Walk(entry, {}).start({name: f"<{name}>" for name in entry.inputs})
    except StepError:
        return None


class _Walk:
    def __init__(self, entry: Unit, answers: Mapping[str, object]) -> None:
        self.entry = entry
        self.answers = dict(answers)
        self.trace: list[str] = []

    def check_answers(self, hints: Hints) -> None:
        keys = Keys(self.entry)
        for key, given in self.answers.items():
            fields = keys.fields(key)
            if not fields:
                raise self._unknown(key, keys.beside(key), hints)
            errors = []
            for field, unit in fields:
                try:
                    _accepted(key, given, field, unit)
                except StepError as error:
                    errors.append(error)
                else:
                    self.answers[key] = as_object(given) if field.type.kind == "struct" else given
                    break
            else:
                raise min(errors, key=str)

    def start(self, inputs: Mapping[str, Value]) -> Step:
        work: Said | HandOff = HandOff(self.entry, inputs)
        budget, prefix = Budget(), ""
        entries: dict[str, int] = {}
        # The innermost `await` with no answer. The walk never returns from it, so no stack.
        awaiting: tuple[str, str, Asked] | None = None
        while isinstance(work, HandOff):
            unit = work.unit
            label = self._enter(unit)
            entries[label] = entries.get(label, 0) + 1
            stem = key_of(prefix, label, entries[label], "")
            frame = Frame(unit, work.arguments, partial(self._answer, stem, unit), budget)
            try:
                work, answer = frame.run()
            except Needs as needs:
                key, asked = stem + needs.field.name, describe(needs.field, unit)
                return Question(key, label, asked, _folder(unit), self.answers, self.trace)
            if answer:
                key = stem + answer.name
                awaiting = key, label, describe(answer, unit)
                if isinstance(work, Said):
                    return Request(
                        *awaiting, work.text, _folder(work.unit), self.answers, self.trace
                    )
                prefix, entries = f"{key}>", {}
        if awaiting is None:
            return Done(work.text, _folder(work.unit), self.answers, self.trace)
        instruction = f"{work.text}\n\nThen answer `{awaiting[0]}` with the result."
        return Request(*awaiting, instruction, _folder(work.unit), self.answers, self.trace)

    def _enter(self, unit: Unit) -> str:
        label = unit.label(self.entry)
        if len(self.trace) == MAX_ENTRIES:
            message = f"entering `{label}` takes the run past the limit of {MAX_ENTRIES} functions"
            raise StepError(
                codes.LIMIT_EXCEEDED,
                message,
                "end the retries, or mend the cycle that `rein check` shows",
            )
        self.trace.append(label)
        return label

    def _answer(self, stem: str, unit: Unit, field: Field) -> Value | None:
        key = stem + field.name
        return _accepted(key, self.answers[key], field, unit) if key in self.answers else None

    def _unknown(self, key: str, known: list[str], hints: Hints) -> StepError:
        name = key.removeprefix(f"{self.entry.name}.")
        if name in self.entry.inputs:
            hint = f"give it with {hints.input.format(name=name, value='<value>')}"
            return StepError(codes.KEY_UNKNOWN, f"`{name}` is an input", hint, key)
        keys = f"its keys are {listed(known)}" if known else "it asks nothing"
        guess = nearest(key, known[:1000])
        return StepError(codes.KEY_UNKNOWN, f"this program never asks `{key}`; {keys}", guess, key)


def _folder(unit: Unit) -> str | None:
    return unit.origin.folder if unit.origin else None


def _accepted(key: str, given: object, field: Field, unit: Unit) -> Value:
    try:
        return accept(given, field, unit)
    except Unfit as unfit:
        raise StepError(codes.ANSWER_INVALID, f"`{key}` {unfit}", key=key) from None


def _checked_inputs(entry: Unit, given: Mapping[str, object], hints: Hints) -> dict[str, Value]:
    unknown = [name for name in given if name not in entry.inputs]
    missing = [name for name in entry.inputs if name not in given]
    if unknown or missing:
        fault = f"has no input {listed(unknown, 'or')}" if unknown else f"needs {listed(missing)}"
        rows = [f"\n  {f.name}: {' '.join(f.description.split())}" for f in entry.inputs.values()]
        takes = "its inputs are:" + "".join(rows) if rows else "it takes none"
        form = hints.input.format(name="NAME", value="VALUE")
        hint = f"give each with {form}" if rows else "leave it out"
        if unknown and unknown[0] in (entry.parameters or {}):
            hint = "that is a question: " + hints.answer.format(key=f"{entry.name}.{unknown[0]}")
        raise StepError(codes.INPUT_INVALID, f"`{entry.name}` {fault}; {takes}", hint)
    inputs = {}
    for name, field in entry.inputs.items():
        try:
            inputs[name] = accept(given[name], field, entry)
        except Unfit as unfit:
            raise StepError(codes.INPUT_INVALID, f"the input `{name}` {unfit}") from None
    return inputs
