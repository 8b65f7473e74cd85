"""The tree of one `.rein` file. Imports and `@` references both become a `Ref`.

Every `at` is an offset into the file's text.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from reinpm.language.lines import Lines

STRUCT_SUFFIX = ".struct"


class Ref(NamedTuple):
    """A reference to a file: of this program, or of the one that `program` names."""

    program: str | None
    path: str | None  # from the root, less `.rein`; None for the program's entry
    at: int
    written: str


class Tag(NamedTuple):
    """A quoted union member, or `true` or `false`."""

    value: str | bool
    at: int


class Type(NamedTuple):
    kind: Literal["boolean", "string", "union", "struct"]
    at: int
    name: str | None = None  # of a format type or a struct
    ref: Ref | None = None  # of a shared struct
    tags: tuple[Tag, ...] = ()
    members: Mapping[str, Tag] = {}


class Doc(NamedTuple):
    text: str
    tags: tuple[str, ...]
    at: int


class Field(NamedTuple):
    """A parameter, a field of a struct, or an answer."""

    name: str
    type: Type
    doc: Doc | None
    at: int

    @property
    def description(self) -> str:
        return self.doc.text if self.doc else ""


class Struct(NamedTuple):
    name: str
    fields: tuple[Field, ...]
    by_name: Mapping[str, Field]
    doc: Doc | None
    exported: bool
    at: int


class Read(NamedTuple):
    name: str
    field: str | None
    at: int

    @property
    def written(self) -> str:
        return f"{self.name}.{self.field}" if self.field else self.name


class Text(NamedTuple):
    raw: str  # what stands between the backticks
    reads: tuple[Read, ...]
    at: int


class Call(NamedTuple):
    """A hand-off, an awaited function or a template. With no `ref`, `name` is a built-in's."""

    name: str
    ref: Ref | None
    arguments: "Mapping[str, Argument]"
    strays: "tuple[Argument, ...]"  # positional or repeated
    at: int


class Argument(NamedTuple):
    name: str | None
    value: Text | Call | Read | Tag
    at: int


class Comparison(NamedTuple):
    read: Read
    tag: Tag
    equal: bool


class Logic(NamedTuple):
    operator: Literal["!", "&&", "||"]
    operands: "tuple[Condition, ...]"


Condition = Read | Comparison | Logic


class Block(NamedTuple):
    statements: "tuple[Statement, ...]"
    end: int


class If(NamedTuple):
    condition: Condition
    body: Block
    at: int


class Switch(NamedTuple):
    read: Read
    cases: tuple[tuple[tuple[Tag, ...], Block], ...]
    at: int


class Await(NamedTuple):
    """`const answer = await …`, of `request(work)` or, if `is_call`, of the function `work`."""

    answer: Field
    work: Text | Call
    is_call: bool
    at: int

    @property
    def call(self) -> Call | None:
        """The function that is awaited; None for a request."""
        return self.work if self.is_call and isinstance(self.work, Call) else None


class Return(NamedTuple):
    value: Text | Call
    at: int


Statement = If | Switch | Await | Return


class Braces(NamedTuple):
    """A struct parameter: `{ a, b }: Input`."""

    names: tuple[Read, ...]
    type: Type
    at: int


class Function(NamedTuple):
    name: str
    doc: Doc | None
    is_async: bool
    parameter: Field | Braces | None
    body: Block
    at: int
    # Gathered from the body, so that nobody walks it for them.
    reads: frozenset[str]
    awaits: tuple[Await, ...]
    returned_calls: tuple[Call, ...]

    @property
    def calls(self) -> list[Call]:
        """What it returns or awaits by a call."""
        return [*self.returned_calls, *filter(None, (each.call for each in self.awaits))]


class Import(NamedTuple):
    name: str
    declared: str | None  # the name in braces; None for a default import
    ref: Ref
    at: int


class File(NamedTuple):
    lines: Lines
    imports: tuple[Import, ...]
    structs: tuple[Struct, ...]
    functions: tuple[Function, ...]
    references: tuple[Ref, ...]  # each use, in order
    unused_imports: tuple[Import, ...]
