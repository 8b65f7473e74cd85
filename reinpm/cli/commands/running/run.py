"""Run a program, answering it step by step."""

import sys

import click

from reinpm.api.operations.start import start
from reinpm.base import codes
from reinpm.base.errors import ReinError
from reinpm.base.hints import FLAG_HINTS, Hints
from reinpm.cli import output
from reinpm.cli.declared import Call, context_here, drives
from reinpm.cli.steps import print_step, read_message
from reinpm.language.steps import EXIT_CODES, Failed, Step, StepError
from reinpm.runs.launch import launch


@drives(start, "rein run release --input version=1.4.0", roots=True)
@click.option("--entry", metavar="FN", help="Start at this function.")
def command(call: Call[object], entry: str | None, as_json: bool) -> int:
    """Print each step, read its answer on one line, and so on to the end.

    With --json, each step is one line, and each answer a line such as {"value": true}.
    """
    inputs = call.given["inputs"]
    runnable = context_here().on(call.given["name"], lambda w, program: launch(w, program, entry))

    def show(step: Step) -> None:
        if as_json:
            output.emit(step)
        else:
            print_step(step, hint=False)

    step = runnable.step(inputs, {}, Hints(FLAG_HINTS.input))
    while True:
        show(step)
        if (
            step.kind == "done"
            or step.kind == "error"
            or not (line := _read_line(prompt=not as_json))
        ):
            return EXIT_CODES[step.kind]
        try:
            value = (
                _value(line, step.key) if as_json else line.decode("utf-8-sig", "replace").strip()
            )
            following = runnable.step(inputs, {**step.answers, step.key: value})
        except ReinError as error:
            wrong = StepError(error.code, error.message, error.hint, step.key)
            following = Failed(wrong, step.answers, step.trace)
        if following.kind == "error" and following.key:
            show(following)
        else:
            step = following


def _read_line(*, prompt: bool) -> bytes:
    if prompt:
        sys.stdout.write("> ")
    sys.stdout.flush()
    line = sys.stdin.buffer.readline()
    # Only a terminal echoes the line's end.
    if prompt and not (line and sys.stdin.isatty()):
        sys.stdout.write("\n")
    return line


def _value(line: bytes, key: str) -> object:
    answer = read_message(line, "the answer", {"value": object, "key": str})
    if "value" not in answer:
        raise ReinError(codes.USAGE, "the answer has no `value`", 'send {"value": …}')
    if answer.get("key", key) != key:
        raise ReinError(codes.KEY_NOT_WAITING, f"the run waits for `{key}`, not `{answer['key']}`")
    return answer["value"]
