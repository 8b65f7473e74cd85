"""The tree of a program that has no code: it ends at once, with a text that it is given."""

from functools import cache

from reinpm.language.lines import Lines
from reinpm.language.parser import parse
from reinpm.language.tree import File, Return, Text

_STUB = "/** Follow the skill. */\nexport default function main() {\n  return `Go.`;\n}\n"
# With no line break left in it, no indent is taken off the text either.
_ESCAPES = {"\\": "\\\\", "`": "\\`", "$": "\\$", "\n": "\\n"}


def one_step(instruction: str, description: str) -> File:
    """A file whose function takes nothing and returns exactly this text."""
    stub = _stub()
    function = stub.functions[0]
    (statement,) = function.body.statements
    assert isinstance(statement, Return) and isinstance(statement.value, Text)
    for mark, escaped in _ESCAPES.items():  # `str.translate` takes many times as long
        instruction = instruction.replace(mark, escaped)
    text = statement.value._replace(raw=instruction)
    body = function.body._replace(statements=(statement._replace(value=text),))
    doc = function.doc._replace(text=description) if function.doc and description else function.doc
    return stub._replace(functions=(function._replace(body=body, doc=doc),))


@cache
def _stub() -> File:
    return parse(Lines(_STUB), "main")
