"""Schema types: strings whose values must fit the JSON Schema in a `.schema.json` file."""

import json
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from jsonschema_rs import FancyRegexOptions, ReferencingError, ValidationError, validator_for

from reinpm.language.diagnostics import SCHEMA_INVALID, Unparsable
from reinpm.language.hidden_text import hidden_text
from reinpm.language.tokens import is_name
from resolver.findings import START, Diagnostic, Fault, Span

MAX_PARTS, MAX_DEPTH = 1000, 64
# A pattern that looks ahead or back can take a time that is not in step with the value's length.
MAX_BACKTRACKS, MAX_VALUE_LENGTH = 100_000, 4096

_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")


class Schema:
    """A file that has been read and compiled. Raises `Unparsable`."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.document = self._parsed()
        if self.document.get("type") != "string":
            raise self._invalid('its `type` is not "string"', 'write `"type": "string"`', "type")
        title = self.document.get("title")
        if not (isinstance(title, str) and is_name(title)):
            fix = 'write the name that imports give it, as in `"title": "Sku"`'
            raise self._invalid("it has no `title` that is a name", fix, "title")
        self.title = title
        self._check_references()
        try:
            self._validator = validator_for(
                self.document,
                validate_formats=True,
                ignore_unknown_formats=False,
                offline=True,
                mask="it",
                pattern_options=FancyRegexOptions(backtrack_limit=MAX_BACKTRACKS),
            )
        except (ValueError, ReferencingError) as error:
            reason = f"it does not compile: {_first_line(error)}"
            raise self._invalid(reason, "mend it, by JSON Schema 2020-12") from None

    def complaint(self, value: str) -> str | None:
        """Why a value does not fit, if it does not."""
        if len(value) > MAX_VALUE_LENGTH:
            return f"it is over the limit of {MAX_VALUE_LENGTH:,} characters"
        try:
            self._validator.validate(value)
        except ValueError as error:  # also for what is not Unicode: a lone surrogate
            return _first_line(error)
        return None

    def hidden_in_escapes(self) -> Iterator[Diagnostic]:
        """A step gives the agent the characters that the file spells as escapes."""
        decoded = json.dumps(self.document, ensure_ascii=False)
        return (Diagnostic(START, fault) for _, fault in hidden_text(decoded, "an escape"))

    def _parsed(self) -> dict[str, Any]:
        try:
            document = json.loads(self._text)
            json.dumps(document, allow_nan=False)
        except json.JSONDecodeError as error:
            fault = _fault(f"it is not valid JSON: {error.msg}", "mend the JSON")
            raise Unparsable(Span(error.pos, error.pos), fault) from None
        except (ValueError, RecursionError):
            raise self._invalid("a number or a nesting is past JSON's limits", "cut it") from None
        if not isinstance(document, dict):
            raise self._invalid("it is not a JSON object", "put its fields between { and }")
        return document

    def _check_references(self) -> None:
        """Count the parts that a value is tested against, with each `$ref` written out."""
        waiting: list[tuple[Mapping[str, Any], int]] = [(self.document, 0)]
        for part, depth in waiting:
            if len(waiting) > MAX_PARTS or depth > MAX_DEPTH:
                reason = f"it is past the limit of {MAX_PARTS:,} parts, or of {MAX_DEPTH} levels"
                raise self._invalid(reason, "simplify it, and let no `$ref` lead back to itself")
            if depth and part is not self.document and {"$id", "id"} & _strings_in(part).keys():
                raise self._invalid("a part of it has an `$id` of its own", "remove that", "$id")
            targets = [self._target(key, part[key]) for key in _REFERENCES if key in part]
            waiting += ((each, depth + 1) for each in _objects_in([*part.values(), *targets]))

    def _target(self, key: str, reference: object) -> object:
        if not (isinstance(reference, str) and reference.startswith("#")):
            fix = 'copy that schema under `$defs`, and write `"$ref": "#/$defs/name"`'
            raise self._invalid(f"a `{key}` leaves the file", fix, key)
        target: Any = self.document
        anchor, *steps = unquote(reference[1:]).split("/")
        try:
            if anchor:
                raise LookupError
            for step in steps:
                name = step.replace("~1", "/").replace("~0", "~")
                target = target[int(name)] if isinstance(target, list) else target[name]
        except (LookupError, TypeError, ValueError):
            fix = 'give the path to it, as in `"$ref": "#/$defs/name"`'
            raise self._invalid(f"`{reference}` is no path in the file", fix, key) from None
        return target

    def _invalid(self, reason: str, fix: str, key: str | None = None) -> Unparsable:
        at = self._text.find(f'"{key}"') if key else -1
        return Unparsable(START if at < 0 else Span(at, at + len(f'"{key}"')), _fault(reason, fix))


def _fault(reason: str, fix: str) -> Fault:
    message, expected = f"this is no schema type: {reason}", "a JSON Schema of a string"
    return Fault(SCHEMA_INVALID, message, expected=expected, actual=reason, fix=fix)


def _strings_in(part: Mapping[str, Any]) -> dict[str, str]:
    return {key: value for key, value in part.items() if isinstance(value, str)}


def _objects_in(values: list[Any]) -> Iterator[dict[str, Any]]:
    for value in values:
        if isinstance(value, list):
            values += value
        elif isinstance(value, dict):
            yield value


def _first_line(error: Exception) -> str:
    message = error.message if isinstance(error, ValidationError) else str(error)
    return message.partition("\n")[0][:400]
