"""The replies of step protocol 1."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from reinpm.base.errors import ReinError

PROTOCOL_VERSION = 1
EXIT_CODES = {"done": 0, "error": 1, "question": 2, "request": 3}

Step = dict[str, Any]


class Hints(NamedTuple):
    """How one interface takes values, for the errors that say what to type."""

    input: str  # a format of `name` and `value`
    answer: str = "leave it out, and the run asks it"  # a format of `key`


FLAG_HINTS = Hints("`--input {name}={value}`", "`--answer {key}=<value>`")


class StepError(ReinError):
    """An error with the extra fields of an error step."""

    def __init__(
        self,
        message: str,
        hint: str | None = None,
        key: str | None = None,
        diagnostics: Sequence[Mapping[str, Any]] = (),
    ) -> None:
        super().__init__(message, hint)
        self.key = key
        self.diagnostics = diagnostics


def make_step(kind: str, answers: Mapping[str, Any], trace: Sequence[str], **fields: Any) -> Step:
    common = {"answers": dict(answers), "trace": list(trace)}
    return {"version": PROTOCOL_VERSION, "kind": kind, **fields, **common}


def error_step(
    error: ReinError, answers: Mapping[str, Any] | None = None, trace: Sequence[str] = ()
) -> Step:
    key, diagnostics = (
        (error.key, error.diagnostics) if isinstance(error, StepError) else (None, ())
    )
    fields = {"message": str(error), "key": key, "diagnostics": list(diagnostics)}
    return make_step("error", answers or {}, trace, **fields)


def error_of(step: Step) -> ReinError:
    """The message and hint of an error step."""
    message, _, hint = step["message"].partition("\nhint: ")
    return ReinError(message, hint or None)
