"""`rein info`"""

import os
from collections.abc import Iterator

import click

from reinpm.cli import output
from reinpm.cli.changing import REPORTER
from reinpm.cli.options import example, json_option
from reinpm.cli.steps import field_line
from reinpm.install.info import Called, Info, info
from reinpm.language.steps import Step

_MOST_VERSIONS = 10


@click.command(epilog=example("rein info @acme/sign-off@^1", "rein info acme/rein-triage --json"))
@click.argument("source")
@json_option
def command(source: str, as_json: bool) -> None:
    """Fetch SOURCE, describe it and check it. Nothing is installed, and none of its code runs."""
    found = info(os.getcwd(), source, REPORTER)
    output.progress("")
    if as_json:
        output.emit(found.to_json())
        return
    rows = []
    for label, (first, *rest) in _fields(found):
        rows += [(f"{label}:", first), *(("", line) for line in rest)]
    output.table(rows, wrap=True)


def _fields(found: Info) -> Iterator[tuple[str, list[str]]]:
    yield "name", [found.name]
    yield "identity", [found.identity]
    yield "version", [found.version or "none"]
    if newest := found.versions[::-1][:_MOST_VERSIONS]:
        older = len(found.versions) - len(newest)
        yield "versions", [", ".join(newest) + f" and {older} older" * bool(older)]
    yield "description", [found.description or "none"]
    yield "inputs", [*map(field_line, found.inputs)] or ["none"]
    yield "first question", _question(found.first_step)
    yield "calls", [_called(call, found.name) for call in found.calls] or ["no other program"]
    yield "executables", found.executables or ["none"]
    findings = [
        f"{each.program}: {each.file}:{each.line}: {each.fault.message} [{each.fault.rule.id}]"
        for each in found.report.findings
    ]
    yield "verdict", [found.report.verdict, *findings]


def _question(step: Step | None) -> list[str]:
    if step is None:
        return ["unknown until it runs"]
    if step["kind"] == "request":
        return [field_line(step["response"], step["key"]), f"after: {step['instruction']}"]
    return [field_line(step, step["key"]) if step["kind"] == "question" else "none"]


def _called(call: Called, top: str) -> str:
    marks = {"peer": call.peer, "missing": call.missing, f"via {call.caller}": call.caller != top}
    remark = ", ".join(mark for mark, holds in marks.items() if holds)
    return " ".join(filter(None, (call.name, call.version, call.source, remark and f"({remark})")))
