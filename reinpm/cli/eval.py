"""`rein eval`"""

from typing import Any

import click

from reinpm.cli import output
from reinpm.cli.options import chosen, example, json_option, pairs, root_options, with_catalog
from reinpm.cli.steps import field_line, request_lines
from reinpm.runs.launch import launch

_EXIT_CODES = {"text": 0, "ref": 0, "need_input": 2, "request": 3}


@click.command(epilog=example("rein eval ci/fix --set flaky=no"))
@click.argument("function", metavar="[FN]", required=False)
@root_options
@click.option("--set", "values", metavar="NAME=VALUE", multiple=True, help="Give a value.")
@json_option
def command(
    function: str | None, root: str | None, flow: str | None, values: tuple[str, ...], as_json: bool
) -> int:
    """Evaluate the function FN (by default, the entry), and do not follow its hand-off.

    Exits 2 when it needs a parameter, and 3 when it waits on a request.
    """
    runnable = with_catalog(lambda c: launch(c, chosen(c, None, root, flow), function))
    result = runnable.evaluate(pairs("--set", values))
    if as_json:
        output.emit(result)
    else:
        output.say("\n".join(_lines(result)))
    return _EXIT_CODES[result["kind"]]


def _lines(result: dict[str, Any]) -> list[str]:
    if result["kind"] == "text":
        return [result["value"]]
    if result["kind"] == "ref":
        details = [" ".join(result["description"].split()), *map(field_line, result["inputs"])]
        return [f"next: {result['function']}", *(f"  {line}" for line in details)]
    field = result.get("input") or result["response"]
    hint = f"hint: run it again with --set {field['name']}=<value>"
    if result["kind"] == "request":
        return [*request_lines(result, field["name"]), hint]
    return [f"need input {field_line(field)}", hint]
