"""What an operation is: its words, its arguments, and how a call of it is checked."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from reinpm.base.errors import ReinError, explained, listed

Reach = Literal["reads", "fetches", "changes"]

_TYPES = {
    "string": (str, "a string"),
    "boolean": (bool, "true or false"),
    "object": (dict, "an object"),
    "array": (list, "an array of strings"),
}


class Parameter(NamedTuple):
    """`types` are those of JSON Schema, and an array holds strings.

    A value of several types is left to the operation to judge, which can say more of it.
    """

    description: str
    types: tuple[str, ...] = ("string",)
    required: bool = False

    def takes(self, value: object) -> bool:
        strings = not isinstance(value, list) or all(isinstance(each, str) for each in value)
        return len(self.types) > 1 or (strings and isinstance(value, _TYPES[self.types[0]][0]))

    def schema(self) -> dict[str, Any]:
        # Several clients read `anyOf`, and not a list of types.
        each = [
            {"type": type, "items": {"type": "string"}} if type == "array" else {"type": type}
            for type in self.types
        ]
        return {"description": self.description, **({"anyOf": each} if each[1:] else each[0])}


class Operation(NamedTuple):
    """`perform` takes the session, then the arguments by name, and returns JSON values.

    It `reads` this machine, `fetches` from the network, or `changes` a scope.
    """

    summary: str
    perform: Callable[..., Any]
    parameters: Mapping[str, Parameter] = {}
    reach: Reach = "reads"

    def schema(self) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": {name: each.schema() for name, each in self.parameters.items()},
            "required": [name for name, each in self.parameters.items() if each.required],
            "additionalProperties": False,
        }

    def checked(self, called: str, arguments: object) -> dict[str, Any]:
        """The arguments of a call, if they fit. A null is as good as absent."""
        takes = f"`{called}` takes {listed(self.parameters)}"
        if not isinstance(arguments, dict):
            raise ReinError(f"the arguments of `{called}` are not a JSON object", takes)
        given = {name: value for name, value in arguments.items() if value is not None}
        if unknown := [name for name in given if name not in self.parameters]:
            raise ReinError(f"`{called}` has no argument {listed(unknown, 'or')}", takes)
        for name, parameter in self.parameters.items():
            if parameter.required and name not in given:
                raise ReinError(f"`{called}` needs `{name}`", parameter.description)
            if name in given and not parameter.takes(given[name]):
                wanted = _TYPES[parameter.types[0]][1]
                raise ReinError(f"`{name}` of `{called}` must be {wanted}", parameter.description)
        return given


@contextmanager
def contained() -> Iterator[None]:
    """Turn whatever goes wrong in one call into a `ReinError`, so that the session goes on."""
    try:
        yield
    except ReinError:
        raise
    except OSError as error:
        raise explained(error) from None
    except Exception as error:
        raise ReinError(f"rein has met a fault of its own: {error!r}", "please report it") from None
