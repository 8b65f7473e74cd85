"""Format types: strings whose values must fit a format of JSON Schema 2020-12."""

from collections.abc import Callable
from functools import cache

FORMATS = {
    "URI": "uri",
    "URIReference": "uri-reference",
    "URITemplate": "uri-template",
    "IRI": "iri",
    "IRIReference": "iri-reference",
    "Email": "email",
    "IdnEmail": "idn-email",
    "Hostname": "hostname",
    "IdnHostname": "idn-hostname",
    "IPv4": "ipv4",
    "IPv6": "ipv6",
    "Date": "date",
    "Time": "time",
    "DateTime": "date-time",
    "Duration": "duration",
    "UUID": "uuid",
    "JSONPointer": "json-pointer",
    "RelativeJSONPointer": "relative-json-pointer",
    "Regex": "regex",
}


def fits(value: str, format_type: str) -> bool:
    """Whether a value has the format that a format type stands for."""
    try:
        return _validator(FORMATS[format_type])(value)
    except ValueError:  # not Unicode: a lone surrogate
        return False


@cache
def _validator(name: str) -> Callable[[str], bool]:
    from jsonschema_rs import Draft202012Validator

    return Draft202012Validator({"format": name}, validate_formats=True).is_valid
