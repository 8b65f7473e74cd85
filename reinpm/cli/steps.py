"""Print steps as text, and read the JSON that drives them."""

import json
import sys
from collections.abc import Mapping
from typing import Any

from reinpm.base import codes
from reinpm.base.errors import ReinError, listed
from reinpm.cli import output
from reinpm.language.answers import Asked, Parameter
from reinpm.language.steps import Step
from scopes.quoting import shell_word


def print_step(step: Step, *, hint: bool) -> None:
    """A step for people to read. With `hint`, it says how to answer on the command line."""
    if step.kind == "error":
        output.error(step.error)
        return
    if step.kind == "question":
        lines = [f"question: {field_line(step.asked, step.key)}"]
    elif step.kind == "request":
        lines = request_lines(step.instruction, step.asked, step.key)
    else:
        lines = [step.instruction]
    if hint and step.kind != "done":
        flags = f"--answer {shell_word(step.key)}=<value> --expect {step.digest}"
        lines.append(f"hint: run it again with {flags}")
    if step.ships_files:
        lines.append(f"program folder: {step.program_dir}")
    output.say("\n".join([*lines, f"trace: {' -> '.join(step.trace)}"]))


def request_lines(instruction: str, response: Asked | Parameter, key: str) -> list[str]:
    lines = [f"request: {instruction}", f"then answer: {field_line(response, key)}"]
    return lines + [f"  {field_line(field)}" for field in response.get("fields", ())]


def field_line(field: Asked | Parameter, key: str | None = None) -> str:
    """`KEY: TYPE - DESCRIPTION`"""
    members = (json.dumps(member, ensure_ascii=False) for member in field.get("options") or ())
    type = " | ".join(members) or field["type"]
    return f"{key or field['name']}: {type} - {' '.join(field['description'].split())}"


def read_message(data: bytes, what: str, fields: Mapping[str, type]) -> dict[str, Any]:
    """A JSON object that has only these fields, of these types. A null is as good as absent."""
    form = f"send a JSON object with {listed(fields, 'or')}"
    try:
        message = json.loads(data, parse_constant=_finite, parse_float=_finite)
    except UnicodeDecodeError:
        raise ReinError(codes.USAGE, f"{what} is not UTF-8 text", "send it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise ReinError(codes.USAGE, f"{what} is not valid JSON: {error}", form) from None
    if not isinstance(message, dict):
        raise ReinError(codes.USAGE, f"{what} is not a JSON object", form)
    for name, value in message.items():
        if name not in fields:
            raise ReinError(codes.USAGE, f"{what} has an unknown field `{name}`", form)
        if value is not None and not isinstance(value, fields[name]):
            kind = {dict: "an object", str: "a string", int: "a number"}[fields[name]]
            raise ReinError(codes.USAGE, f"`{name}` in {what} is not {kind}", f"make it {kind}")
    return {name: value for name, value in message.items() if value is not None}


def _finite(number: str) -> float:
    """An error step repeats the answers, and JSON cannot spell any other number."""
    if not abs(value := float(number)) <= sys.float_info.max:
        raise ValueError(f"{number[:40]} is not a finite number")
    return value
