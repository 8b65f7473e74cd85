"""Print all that a run showed and was told."""

import re
from collections.abc import Iterator

from reinpm.api.operations.log import Event, Log, log
from reinpm.base.text import one_line, to_json
from reinpm.cli import output
from reinpm.cli.declared import prints
from reinpm.cli.steps import field_line, request_lines


@prints(log, "rein log k7mq2x")
def command(record: Log) -> None:
    lines = [f"run {record.run}: {one_line(record.name)}, {record.state}, in {record.project}"]
    for program in record.programs:
        name = " ".join(filter(None, (program.name, program.version)))
        lines.append(one_line(f"program: {name} from {program.source}"))
    if record.entry:
        lines.append(f"entry: {record.entry}")
    lines += (f"input: {name} = {to_json(value)}" for name, value in record.inputs.items())
    for event in record.events:
        time = output.local_time(event["at"]) if event["at"] else "(time not recorded)"
        # Indented, no line of a text can pass for an event.
        lines.append(f"{time}  " + re.sub("\r?\n", "\n    ", "\n".join(_told(event))))
    output.say("\n".join(lines))


def _told(event: Event) -> Iterator[str]:
    if event["event"] == "stop":
        yield "stopped"
        return
    number = event["number"]
    if event["event"] == "answer":
        yield f"{number} answer: {event['key']} = {to_json(event['value'])}"
    elif event["event"] == "back":
        yield f"{number} taken back, with all after it: {event['key']}"
    elif event["kind"] == "question":
        yield f"{number} question: {field_line(event['asked'], event['key'])}"
    elif event["kind"] == "request":
        first, *rest = request_lines(event["instruction"], event["asked"], event["key"])
        yield from (f"{number} {first}", *rest)
    else:
        yield f"{number} done: {event['instruction']}"
