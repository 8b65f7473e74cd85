"""As much of YAML as pnpm writes in a lock file. A parser is loaded only for the rest."""

import re
from collections.abc import Mapping
from typing import Any

_NOT_PLAIN = re.compile(
    r"""[\s?:,\[\]{}#&*!|=>'"%@`-]|(?:[+.]?\d[\d_]*\.?\d*(?:e\d+)?|true|false|null|~|)\Z"""
)


def unquoted(scalar: str) -> str:
    if scalar[:1] not in "'\"|>" or not scalar:
        return scalar
    if scalar[0] == "'":
        return scalar[1:-1].replace("''", "'")
    return str(_yaml(scalar))


def quoted(text: str, in_flow: bool = False) -> str:
    if not text.isprintable():
        import json

        return json.dumps(text, ensure_ascii=False)
    is_plain = not (_NOT_PLAIN.match(text) or ": " in text or " #" in text or text[-1] in ": ")
    if is_plain and not (in_flow and re.search(r"[,\[\]{}]", text)):
        return text
    return "'{}'".format(text.replace("'", "''"))


def flow(fields: Mapping[str, str]) -> str:
    spelled = (f"{k}: {v if v == 'true' else quoted(v, in_flow=True)}" for k, v in fields.items())
    return f"{{{', '.join(spelled)}}}"


def _yaml(text: str) -> Any:
    import yaml

    try:
        return yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError("not YAML") from error


def in_pnpms_layout(document: str) -> str:
    """A lock file that a formatter has rewritten, as pnpm lays it out."""

    def block(value: Any, indent: str) -> str:
        if isinstance(value, str):
            return f" {value if value in ('true', 'false') else quoted(value)}"
        if isinstance(value, list):
            return "".join(f"\n{indent}- {quoted(item)}" for item in value) or " []"
        lines = (
            f"\n{indent}{quoted(key)}:"
            + (f" {flow(inner)}" if key == "resolution" else block(inner, f"{indent}  "))
            for key, inner in value.items()
        )
        return "".join(lines) or " {}"

    try:
        return "\n".join(f"{key}:{block(value, '  ')}\n" for key, value in _yaml(document).items())
    except (AttributeError, TypeError) as error:
        raise ValueError("not a lock file of pnpm") from error
