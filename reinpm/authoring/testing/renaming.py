"""Carry a change of names into the text of a test file, and keep all else in it."""

import re
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AbstractTable, SingleKey, Table


def rename_keys(
    text: str,
    key: Callable[[str], str],
    *,
    field: Callable[[str, str], str] = lambda key, name: name,
    inputs: Mapping[str, str] = {},
    strings: Mapping[str, str] = {},
) -> str:
    """A test file with its names changed. One that is not TOML comes back as it is.

    `key` gives the new form of a whole answer key, and `field` that of a field in the struct
    that an old key answers. `inputs` renames the entry's inputs, and `strings` the string fields
    of answers; both are also renamed where a text has them as `<name>`.
    """
    try:
        document = tomlkit.parse(text)
    except TOMLKitError:
        return text

    def new_name(path: Sequence[str]) -> str:
        match path:
            case ["inputs", name]:
                return inputs.get(name, name)
            case ["answers", old]:
                return key(old)
            case ["answers", old, name]:
                return field(old, name)
        return path[-1]

    cases = document.get("case")
    for case in cases if isinstance(cases, list) else ():
        if isinstance(case, AbstractTable):
            _rename_open_strings(case, {**strings, **inputs})
            _rename(case, (), new_name)
    return document.as_string()


def _rename(
    table: AbstractTable, above: Sequence[str], new_name: Callable[[Sequence[str]], str]
) -> None:
    """In place: to remove a key and add another would move it, and lose its comment."""
    body = table.value.body
    for index, (old, item) in enumerate(body):
        if old is None:
            continue
        if isinstance(item, AbstractTable):
            _rename(item, (*above, old.key), new_name)
        if (name := new_name((*above, old.key))) != old.key:
            spelled, written = SingleKey(name).as_string(), old.as_string()
            new = copy(old)
            new.key, new._original = name, written.replace(written.strip(), spelled)
            body[index] = new, item
            if isinstance(item, Table):
                item.display_name = None  # or its header would stay as it was read


def _rename_open_strings(case: dict[str, Any], names: Mapping[str, str]) -> None:
    def update(holder: Any, place: str | int) -> None:
        if isinstance(old := holder[place], str):
            new = re.sub(r"(?<=<)\w+(?=>)", lambda name: names.get(name[0], name[0]), str(old))
            if new != old:
                holder[place] = tomlkit.string(new, multiline="\n" in new)

    for name in {"says", "never", "ends"} & case.keys():
        if isinstance(phrases := case[name], list):
            for index in range(len(phrases)):
                update(phrases, index)
        else:
            update(case, name)
