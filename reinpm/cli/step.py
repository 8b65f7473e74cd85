"""`rein step`"""

import sys
from typing import Any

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
from reinpm.language.steps import EXIT_CODES, PROTOCOL_VERSION, error_step
from reinpm.runs.launch import launch

_REQUEST = {"version": int, "flow": str, "entry": str, "inputs": dict, "answers": dict}


@click.command(epilog=example("rein step release --input version=1.4.0 --answer main.ready=yes"))
@program_argument
@root_options
@steps.entry_option
@click.option("--answer", "answers", metavar="KEY=VALUE", multiple=True, help="Give an answer.")
@steps.input_option
@click.option("--stdin", is_flag=True, help="Read the request as JSON, and reply in JSON.")
@json_option
def command(
    program: str | None,
    root: str | None,
    flow: str | None,
    entry: str | None,
    answers: tuple[str, ...],
    inputs: tuple[str, ...],
    stdin: bool,
    as_json: bool,
) -> int:
    """Give the next step of PROGRAM for the answers so far. Nothing is kept between calls.

    Exits 2 for a question, 3 for a request, 0 for the final instruction and 1 for an error.
    """
    if stdin and (entry or answers or inputs):
        hint = "put `entry`, `answers` and `inputs` in the request"
        raise ReinError("`--stdin` does not go with `--entry`, `--answer` or `--input`", hint)
    request: dict[str, Any] = _read_request() if stdin else {}
    entry, flow = request.get("entry", entry), request.get("flow", flow)
    given = request.get("answers") or pairs("--answer", answers)
    try:
        runnable = with_catalog(lambda c: launch(c, chosen(c, program, root, flow), entry))
    except ReinError as refusal:
        if not (as_json or stdin):
            raise
        output.emit(error_step(refusal, given))
        return 1
    step = runnable.step(request.get("inputs") or pairs("--input", inputs), given)
    if as_json or stdin:
        output.emit(step)
    else:
        steps.print_step(step, runnable, hint=True)
    return EXIT_CODES[step["kind"]]


def _read_request() -> dict[str, Any]:
    request = steps.read_message(sys.stdin.buffer.read(), "the request", _REQUEST)
    if (version := request.get("version", PROTOCOL_VERSION)) != PROTOCOL_VERSION:
        message = f"the request is for protocol version {version}"
        raise ReinError(message, f"send version {PROTOCOL_VERSION}")
    return request
