"""Keep other people's text as text: no character of it may steer a terminal or hide."""

import json
import re
from typing import Any

# Controls but for tab and line feed, line separators, direction overrides, tag characters.
UNSAFE = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\U000e0000-\U000e007f]"
# The three flags that Unicode spells in tag characters: England, Scotland and Wales.
FLAGS = "|".join(
    "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in region) + "\U000e007f"
    for region in ("gbeng", "gbsct", "gbwls")
)


def escaped(text: str) -> str:
    """A text with its control characters spelled out. Line breaks and tabs stay."""
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(f"({FLAGS})|{UNSAFE}", lambda match: match[1] or ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    """A text that is safe in one cell of one row."""
    return text if text.isprintable() else escaped(" ".join(text.split()))


def names(text: str, file: str) -> bool:
    """Whether a text holds a file's path as a word of its own."""
    return file in text and bool(re.search(rf"(?<![\w-]){re.escape(file)}\b", text))


def split_camel_case(name: str, separator: str) -> str:
    """`isHTTPReady` with a separator between `is`, `HTTP` and `Ready`."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", separator, name)


def as_json(value: Any) -> Any:
    """A result as JSON values: by its own `to_json`, or else a named tuple field by field."""
    if hasattr(value, "to_json"):
        return value.to_json()
    if hasattr(value, "_asdict"):
        return {name: as_json(field) for name, field in value._asdict().items()}
    return [as_json(each) for each in value] if isinstance(value, list | tuple) else value


def to_json(value: object) -> str:
    """One line of JSON, with no spaces to get in the way of `grep`."""
    encoder = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
    try:
        text = encoder.encode(value)
    except RecursionError:  # from Python 3.12 the fast encoder has a depth limit of its own
        text = "".join(encoder.iterencode(value))
    if text.isprintable():
        return text
    return re.sub(rf"{UNSAFE}|[\ud800-\udfff]", lambda match: json.dumps(match[0])[1:-1], text)
