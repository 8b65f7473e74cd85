"""Read a line of the shell: a verb, then bare or quoted words, then perhaps one JSON value."""

import json
import re
from typing import Any, NamedTuple

from reinpm.base import codes
from reinpm.base.errors import ReinError, listed, nearest


class Verb(NamedTuple):
    """In `arguments`, a last one that `takes_json` is the rest of the line, and may be left out."""

    arguments: tuple[str, ...]
    summary: str
    takes_json: bool = False


VERBS = {
    "load": Verb(("PATH",), "Add the program in a folder or a .rein file"),
    "compile": Verb(("NAME",), "Check a program, and give its verdict"),
    "run": Verb(("NAME", "INPUTS"), "Step a program with the kept answers", takes_json=True),
    "set": Verb(("KEY", "VALUE"), "Keep an answer"),
    "get": Verb(("KEY",), "Give a kept answer"),
    "unset": Verb(("KEY",), "Drop a kept answer"),
    "show": Verb(("vars|graphs|status",), "List the answers, the programs or the capabilities"),
    "call": Verb(("CAPABILITY", "JSON"), "Call an operation with its arguments", takes_json=True),
    "help": Verb((), "List the verbs (also: ?)"),
    "quit": Verb((), "Leave (also: exit, q)"),
}

_SHORT_FORMS = {"?": "help", "exit": "quit", "q": "quit"}
_WORD = re.compile(r'(?:"((?:[^"\\]|\\.)*+)"|([^\s"]\S*))(?:\s+|\Z)', re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t"}


class Line(NamedTuple):
    verb: str
    arguments: tuple[Any, ...]


def usage(verb: str) -> str:
    return " ".join([verb, *VERBS[verb].arguments])


def parse(text: str) -> Line:
    """The verb and arguments of a line that is not blank."""
    word, rest = _word(text.strip())
    name = _SHORT_FORMS.get(word.lower(), word.lower())
    if name not in VERBS:
        hint = nearest(name, VERBS) or f"the verbs are {listed(VERBS)}"
        raise ReinError(codes.USAGE, f"`{word[:80]}` is not a verb", hint)
    verb = VERBS[name]
    arguments: list[Any] = []
    for argument in verb.arguments[: -1 if verb.takes_json else None]:
        if not rest:
            raise ReinError(codes.USAGE, f"`{name}` needs {argument}", f"write `{usage(name)}`")
        # A struct's answer is a JSON object, which would be a trial to quote.
        word, rest = (rest, "") if argument == "VALUE" and rest[0] == "{" else _word(rest)
        arguments.append(word)
    if verb.takes_json:
        arguments.append(_object(rest, f"{verb.arguments[-1]} of `{name}`"))
    elif rest:
        hint = f"write `{usage(name)}`, with quotes around a word that holds spaces"
        raise ReinError(codes.USAGE, f"`{name}` does not take `{rest[:80]}`", hint)
    return Line(name, tuple(arguments))


def _word(text: str) -> tuple[str, str]:
    """The first word, and what follows it."""
    match = _WORD.match(text)
    if match is None:
        hint = 'end a quoted word with " and a space, and write a quote inside it as \\"'
        raise ReinError(codes.USAGE, f"the quotes of `{text[:80]}` do not close a word", hint)
    word = match[2] or re.sub(r"\\(.)", lambda mark: _ESCAPES.get(mark[1], mark[1]), match[1])
    return word, text[match.end() :]


def _object(text: str, what: str) -> dict[str, Any]:
    """A JSON object, as it stands or in quotes."""
    hint = 'write an object, such as {"name": "value"}'
    if text.startswith('"') and _WORD.fullmatch(text):
        text, _ = _word(text)
    try:
        value = json.loads(text or "{}", parse_constant=str)
    except (ValueError, RecursionError) as error:
        raise ReinError(codes.USAGE, f"the {what} is not valid JSON: {error}", hint) from None
    if not isinstance(value, dict):
        raise ReinError(codes.USAGE, f"the {what} is not a JSON object", hint)
    return value
