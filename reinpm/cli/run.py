"""`rein run`"""

import sys

import click

from reinpm.base.errors import ReinError
from reinpm.cli import output, steps
from reinpm.cli.options import (
    chosen,
    example,
    json_option,
    pairs,
    program_argument,
    root_options,
    with_catalog,
)
from reinpm.language.steps import EXIT_CODES, FLAG_HINTS, Hints, Step, StepError, error_step
from reinpm.runs.launch import launch


@click.command(epilog=example("rein run release --input version=1.4.0"))
@program_argument
@root_options
@steps.entry_option
@steps.input_option
@json_option
def command(
    program: str | None,
    root: str | None,
    flow: str | None,
    entry: str | None,
    inputs: tuple[str, ...],
    as_json: bool,
) -> int:
    """Run PROGRAM: print a step, read its answer on one line, and so on to the end.

    With --json, each step is one line, and each answer a line such as {"value": true}.
    """
    given = pairs("--input", inputs)
    runnable = with_catalog(lambda c: launch(c, chosen(c, program, root, flow), entry))

    def show(step: Step) -> None:
        if as_json:
            output.emit(step)
        else:
            steps.print_step(step, runnable, hint=False)

    step = runnable.step(given, {}, Hints(FLAG_HINTS.input))
    while True:
        show(step)
        if step["kind"] in ("done", "error") or not (line := _read_line(prompt=not as_json)):
            return EXIT_CODES[step["kind"]]
        try:
            value = _value(line, step) if as_json else line.decode("utf-8-sig", "replace").strip()
            following = runnable.step(given, {**step["answers"], step["key"]: value})
        except ReinError as error:
            wrong = StepError(error.message, error.hint, step["key"])
            following = error_step(wrong, step["answers"], step["trace"])
        if following["kind"] == "error" and following["key"]:
            show(following)
        else:
            step = following


def _read_line(*, prompt: bool) -> bytes:
    sys.stdout.write("> " * prompt)
    sys.stdout.flush()
    line = sys.stdin.buffer.readline()
    # Only a terminal echoes the line's end.
    if prompt and not (line and sys.stdin.isatty()):
        sys.stdout.write("\n")
    return line


def _value(line: bytes, step: Step) -> object:
    answer = steps.read_message(line, "the answer", {"value": object, "key": str})
    if "value" not in answer:
        raise ReinError("the answer has no `value`", 'send {"value": …}')
    if answer.get("key", step["key"]) != step["key"]:
        raise ReinError(f"the run waits for `{step['key']}`, not `{answer['key']}`")
    return answer["value"]
