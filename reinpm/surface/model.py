"""The public surface as plain values, which go to JSON and back unchanged."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, TypedDict


class Shape(TypedDict):
    """A type: `boolean`, `union`, `struct`, `string`, or the name of a format."""

    type: str
    options: list[str]
    fields: dict[str, "Shape"]


class Signature(TypedDict):
    """One public file. It is `unknown` if a fault hides its parameters."""

    kind: Literal["flow", "template", "struct", "unknown"]
    declared: str | None  # the name that an import gives in braces
    parameters: dict[str, Shape]


class Key(TypedDict):
    shape: Shape
    inside: int | None  # for an awaited function, the level of the keys behind this one


class Level(TypedDict):
    """The answer keys behind one `await`, or behind none, without their prefix."""

    keys: dict[str, Key]
    unknown: list[str]  # the functions whose keys cannot be read; another program's start with @


class Surface(NamedTuple):
    """`functions` are the entry and the top-level files.

    Awaits nest, even without end, so keys come in levels that name each other by index. Level 0
    is a run from the entry; level 1 is a run from any public function.
    """

    entry: str
    functions: dict[str, Signature]
    levels: list[Level]

    @property
    def parameters(self) -> dict[str, Shape]:
        """The entry's."""
        return self.functions[self.entry]["parameters"]

    @property
    def keys(self) -> dict[str, Shape]:
        """The keys that a run from the entry asks behind no `await`."""
        return {name: key["shape"] for name, key in self.levels[0]["keys"].items()}

    def to_json(self) -> dict[str, Any]:
        return self._asdict()

    @classmethod
    def from_json(cls, document: Mapping[str, Any]) -> "Surface":
        return cls(document["entry"], document["functions"], document["levels"])
