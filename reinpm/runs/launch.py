"""The only way to get a program that can be stepped: through the gate."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from reinpm.analysis.gate import Examination, not_an_entry
from reinpm.analysis.inspecting import function_name
from reinpm.analysis.program_files import other_files
from reinpm.analysis.refusal import Refusal
from reinpm.analysis.workspace import Workspace
from reinpm.base import codes
from reinpm.base.hints import FLAG_HINTS, Hints
from reinpm.language import stepper
from reinpm.language.steps import Failed, Step, StepError
from resolver.binding import Copy
from scopes.catalog import Program

if TYPE_CHECKING:
    from reinpm.language.inspection import Evaluation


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
            return Failed(StepError(codes.ENTRY_INVALID, fault.message, fault.fix), answers)
        step = stepper.step(self.entry, inputs, answers, hints)
        if step.kind != "error" and self._ships_files(step.program_dir):
            return step._replace(ships_files=True)
        return step

    def evaluate(self, values: Mapping[str, object]) -> "Evaluation":
        """Run the entry function alone, and follow no hand-off."""
        from reinpm.language.inspection import evaluate

        return evaluate(self.entry, values)

    def _ships_files(self, folder: str | None) -> bool:
        copies = self.examination.closure.copies
        return any(copy.folder == folder and any(other_files(copy)) for copy in copies)


def launch(workspace: Workspace, program: Program | Copy, entry: str | None = None) -> Runnable:
    """A program that is ready to run from its entry, or from `entry`. Raises `Refusal`."""
    return Runnable(workspace.gate.examine(program, function_name(entry) if entry else None))
