"""Evaluate one function, without following its hand-off."""

from reinpm.api.operations.eval import evaluate
from reinpm.cli import output
from reinpm.cli.declared import prints
from reinpm.cli.steps import field_line, request_lines
from reinpm.language.inspection import Evaluation

_EXIT_CODES = {"text": 0, "ref": 0, "need_input": 2, "request": 3}


@prints(
    evaluate,
    "rein eval ci/fix --set flaky=no",
    roots=True,
    exit_code=lambda result: _EXIT_CODES[result["kind"]],
)
def command(result: Evaluation) -> None:
    """Exits 2 when it needs a parameter, and 3 when it waits on a request."""
    output.say("\n".join(_lines(result)))


def _lines(result: Evaluation) -> list[str]:
    if result["kind"] == "text":
        return [result["value"]]
    if result["kind"] == "ref":
        details = [" ".join(result["description"].split()), *map(field_line, result["inputs"])]
        return [f"next: {result['function']}", *(f"  {line}" for line in details)]
    field = result.get("input") or result["response"]
    hint = f"hint: run it again with --set {field['name']}=<value>"
    if result["kind"] == "request":
        return [*request_lines(result["instruction"], field, field["name"]), hint]
    return [f"need input {field_line(field)}", hint]
