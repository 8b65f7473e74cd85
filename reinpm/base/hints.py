"""How each interface takes values, for the errors that say what to type."""

from typing import NamedTuple


class Hints(NamedTuple):
    input: str  # a format of `name` and `value`
    answer: str = "leave it out, and the run asks it"  # a format of `key`


FLAG_HINTS = Hints("`--input {name}={value}`", "`--answer {key}=<value>`")
JSON_HINTS = Hints('`"inputs": {{"{name}": "{value}"}}`', '`"answers": {{"{key}": <value>}}`')
