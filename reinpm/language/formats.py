"""Format types: strings whose values must fit a format of JSON Schema 2020-12."""

from collections.abc import Callable
from functools import cache

FORMATS = {
    "Uri": "uri",
    "UriReference": "uri-reference",
    "UriTemplate": "uri-template",
    "Iri": "iri",
    "IriReference": "iri-reference",
    "Email": "email",
    "IdnEmail": "idn-email",
    "Hostname": "hostname",
    "IdnHostname": "idn-hostname",
    "Ipv4": "ipv4",
    "Ipv6": "ipv6",
    "Date": "date",
    "Time": "time",
    "DateTime": "date-time",
    "Duration": "duration",
    "Uuid": "uuid",
    "JsonPointer": "json-pointer",
    "RelativeJsonPointer": "relative-json-pointer",
    "Regex": "regex",
}
# Published programs also hold these spellings, which are read and not taught.
RESPELLED = {
    "URI": "Uri",
    "URIReference": "UriReference",
    "URITemplate": "UriTemplate",
    "IRI": "Iri",
    "IRIReference": "IriReference",
    "IPv4": "Ipv4",
    "IPv6": "Ipv6",
    "UUID": "Uuid",
    "JSONPointer": "JsonPointer",
    "RelativeJSONPointer": "RelativeJsonPointer",
}


def format_of(name: str | None) -> str | None:
    """The format that a type's name stands for, in either spelling."""
    return FORMATS.get(RESPELLED.get(name, name)) if name else None


def fits(value: str, format: str) -> bool:
    """Whether a value has a format."""
    try:
        return _validator(format)(value)
    except ValueError:  # not Unicode: a lone surrogate
        return False


@cache
def _validator(name: str) -> Callable[[str], bool]:
    from jsonschema_rs import Draft202012Validator

    return Draft202012Validator({"format": name}, validate_formats=True).is_valid
