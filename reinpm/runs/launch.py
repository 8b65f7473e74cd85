"""The only way to get a program that can be stepped: through the gate."""

from collections.abc import Iterable, Mapping
from typing import Any

from reinpm.analysis.gate import Examination, Gate, not_an_entry
from reinpm.analysis.refusal import Refusal
from reinpm.language import stepper
from reinpm.language.steps import FLAG_HINTS, Hints, Step, StepError, error_step
from reinpm.language.tree import STRUCT_SUFFIX
from resolver.binding import Copy
from scopes.catalog import Catalog, Program


class Runnable:
    """A program whose whole closure is there and has passed. It holds its files in memory."""

    def __init__(self, examination: Examination) -> None:
        entry = examination.entry
        if examination.failures or entry is None:
            raise Refusal(examination.program.name, examination.failures)
        self.examination, self.entry = examination, entry

    def step(
        self, inputs: Mapping[str, object], answers: Mapping[str, object], hints: Hints = FLAG_HINTS
    ) -> Step:
        """The next step for the answers so far. A wrong input or answer gives an error step."""
        if self.entry.template:
            fault = not_an_entry(self.entry)
            return error_step(StepError(fault.message, fault.fix), answers)
        return stepper.step(self.entry, inputs, answers, hints)

    def evaluate(self, values: Mapping[str, object]) -> dict[str, Any]:
        """Run the entry function alone, and follow no hand-off."""
        from reinpm.language.inspection import evaluate

        return evaluate(self.entry, values)


def launch(catalog: Catalog, program: Program | Copy, entry: str | None = None) -> Runnable:
    """A program that is ready to run from its entry, or from `entry`. Raises `Refusal`."""
    return Runnable(Gate(catalog).examine(program, function_name(entry) if entry else None))


def first_steps(gate: Gate, programs: Iterable[Program]) -> Iterable[tuple[Examination, Step]]:
    """Each program's step for no inputs and no answers, or its refusal as an error step."""
    for examination in gate.examine_all(programs):
        try:
            yield examination, Runnable(examination).step({}, {})
        except Refusal as refusal:
            yield examination, error_step(refusal)


def opening_step(examination: Examination) -> Step | None:
    """How a run would begin, for judging a program whose peers need not be installed yet.

    Each input is shown as `<name>`. It takes no answers, so it starts no run.
    """
    if examination.entry is None or (examination.failures and not examination.lacks_only_peers):
        return None
    units = map(examination.gate.loader.unit, examination.closure.functions)
    if any(unit and unit.function and unit.parameters is None for unit in units):
        return None  # they are a struct of the missing peer
    step = stepper.opening(examination.entry)
    return step and step | {"program_dir": None}


def function_name(word: str) -> str:
    """The function that a user named, as `ci/fix`, `./ci/fix` or `ci/fix.rein`."""
    name = word.removeprefix("./").removesuffix(".rein")
    if any(part in ("", ".", "..") for part in name.split("/")) or name.endswith(STRUCT_SUFFIX):
        hint = "give a file's path from the program's root, less `.rein`"
        raise StepError(f"`{word}` is not the name of a function", hint)
    return name
