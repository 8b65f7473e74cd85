"""Call an operation with arguments that came as JSON, as the host and the shell do."""

import json
from contextlib import suppress
from typing import Any

from reinpm.api.context import Context
from reinpm.api.declaring import Operation, Parameter
from reinpm.base import codes
from reinpm.base.errors import ReinError, listed

_TYPES: dict[str, tuple[type, str]] = {
    "string": (str, "a string"),
    "word": (str, "a string or a whole number"),
    "boolean": (bool, "true or false"),
    "integer": (int, "a whole number"),
    "object": (dict, "an object"),
    "array": (list, "an array of strings"),
}


def call(context: Context, operation: Operation, arguments: object, called: str) -> Any:
    """The result, if the call is allowed and its arguments fit. `called` is its name there."""
    context.require(operation.name)
    return operation.perform(context, **_checked(context, operation, arguments, called))


def open_parameters(context: Context, operation: Operation) -> list[Parameter]:
    """Those that this session may give."""
    return [
        each
        for each in operation.parameters
        if each.about.needs is None or context.allows(each.about.needs)
    ]


def schema_of(context: Context, operation: Operation) -> dict[str, Any]:
    """The JSON Schema of the arguments."""
    parameters = open_parameters(context, operation)
    return {
        "type": "object",
        "properties": {each.name: _schema(each) for each in parameters},
        "required": [each.name for each in parameters if each.required],
        "additionalProperties": False,
    }


def _schema(parameter: Parameter) -> dict[str, Any]:
    schema: dict[str, Any] = {"description": parameter.about.help}
    if parameter.type == "any":  # several clients read `anyOf`, and not a list of types
        return schema | {"anyOf": [{"type": type} for type in ("boolean", "string", "object")]}
    if parameter.type == "word":
        return schema | {"anyOf": [{"type": "string"}, {"type": "integer"}]}
    schema["type"] = parameter.type
    if parameter.type == "array":
        schema["items"] = {"type": "string"}
    if parameter.choices:
        schema["enum"] = list(parameter.choices)
    return schema


def _checked(
    context: Context, operation: Operation, arguments: object, called: str
) -> dict[str, Any]:
    """A null is as good as absent."""
    parameters = {each.name: each for each in operation.parameters}

    def wrong(message: str) -> ReinError:
        names = (each.name for each in open_parameters(context, operation))
        return ReinError(codes.USAGE, message, f"`{called}` takes {listed(names)}")

    if not isinstance(arguments, dict):
        raise wrong(f"the arguments of `{called}` are not a JSON object")
    given = {name: value for name, value in arguments.items() if value is not None}
    if unknown := [name for name in given if name not in parameters]:
        raise wrong(f"`{called}` has no argument {listed(unknown, 'or')}")
    for name, parameter in parameters.items():
        about = parameter.about
        if name in given:
            given[name] = _as_meant(parameter, given[name])
        if name not in given:
            if parameter.required:
                raise ReinError(codes.USAGE, f"`{called}` needs `{name}`", about.help)
        elif wanted := _wanted_instead(parameter, given[name]):
            raise ReinError(codes.USAGE, f"`{name}` of `{called}` must be {wanted}", about.help)
        elif about.needs and given[name] not in (False, []):
            context.require(about.needs)
    return given


def _as_meant(parameter: Parameter, value: object) -> object:
    """Models often send an object as a string of JSON."""
    if parameter.type == "object" and isinstance(value, str):
        with suppress(ValueError, RecursionError):
            return json.loads(value, parse_constant=str)
    return str(value) if parameter.type == "word" and type(value) is int else value


def _wanted_instead(parameter: Parameter, value: object) -> str | None:
    """What a value must be, if it is not that."""
    if parameter.type == "any":
        return None
    if parameter.choices and value not in parameter.choices:
        return listed(parameter.choices, "or")
    python_type, words = _TYPES[parameter.type]
    strings = value if isinstance(value, list) else [value] if isinstance(value, str) else []
    if type(value) is not python_type or not all(isinstance(each, str) for each in strings):
        return words
    return "free of NUL characters" if any("\0" in each for each in strings) else None
