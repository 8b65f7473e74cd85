"""Read what a program says about itself: `package.json` over `rein.json`."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from scopes.files import Unreadable, read_object, read_text

ENTRY = "main.rein"
MAX_FUNCTION_LINES = 40
MAX_LINE_LENGTH = 80
MANIFEST_FILES = ("package.json", "rein.json")

_NONE: Mapping[str, Any] = {}


class Manifest(NamedTuple):
    """A program's settings. With a `fault`, the rest are the defaults."""

    name: str | None = None
    version: str | None = None
    description: str | None = None
    entry: str = ENTRY
    engine: str | None = None
    dependencies: Mapping[str, str] = _NONE
    dev_dependencies: Mapping[str, str] = _NONE
    peers: Mapping[str, str] = _NONE
    max_function_lines: int = MAX_FUNCTION_LINES
    max_line_length: int = MAX_LINE_LENGTH
    has_package_json: bool = False
    fault: Unreadable | None = None


def read_manifest(folder: str) -> Manifest:
    """The manifest of the program in a folder. Both of its files are optional."""
    package_path, rein_path = f"{folder}/package.json", f"{folder}/rein.json"
    try:
        found = read_object(package_path)
        package, rein = found or _NONE, read_object(rein_path) or _NONE
        engines = package.get("engines")
        return Manifest(
            _name(package, package_path) or _name(rein, rein_path),
            _text(package, "version", package_path),
            _text(package, "description", package_path) or _text(rein, "description", rein_path),
            _entry(rein, rein_path),
            _text(engines, "rein", package_path) if isinstance(engines, dict) else None,
            bindings_in(package, "dependencies", package_path),
            bindings_in(package, "devDependencies", package_path),
            bindings_in(package, "peerDependencies", package_path),
            _limit(rein, "maxFunctionLines", MAX_FUNCTION_LINES, rein_path),
            _limit(rein, "maxLineLength", MAX_LINE_LENGTH, rein_path),
            found is not None,
        )
    except Unreadable as fault:
        return Manifest(fault=fault)


def place_of(key: str | None, folder: str) -> tuple[str, int, int]:
    """The manifest file, line and column at which a key is written, for a finding about it."""
    for file in MANIFEST_FILES if key else ():
        with suppress(Unreadable):
            before, found, _ = (read_text(f"{folder}/{file}") or "").partition(f'"{key}"')
            if found:
                return file, before.count("\n") + 1, len(before) - before.rfind("\n")
    return "package.json", 1, 1


def unscoped(package: str) -> str:
    """A package's name less its `@scope/`."""
    return package.partition("/")[2] if package.startswith("@") else package


def is_safe_name(package: str) -> bool:
    """Whether a package's name, used as a path, names one folder inside `node_modules`."""
    name = unscoped(package)
    return name != "" and name[0] != "." and "/" not in name and package.isprintable()


def bindings_in(document: Mapping[str, Any], key: str, path: str) -> Mapping[str, str]:
    """The names and source specs under one key of a `package.json`."""
    bindings = document.get(key)
    if bindings is None:
        return _NONE
    if not isinstance(bindings, dict):
        fix = f'write "{key}": {{"name": "source"}}'
        raise Unreadable(path, f'has a "{key}" that is not an object', fix)
    for name, spec in bindings.items():
        if not is_safe_name(name):
            raise Unreadable(path, f'has "{name}" in "{key}", which is not a name', "rename it")
        if not isinstance(spec, str):
            fix = "give it a version range or a source, in quotes"
            raise Unreadable(path, f'has a "{name}" in "{key}" that is not a string', fix)
    return bindings


def _text(document: Mapping[str, Any], key: str, path: str) -> str | None:
    value = document.get(key)
    if value is None or isinstance(value, str):
        return value
    raise Unreadable(path, f'has a "{key}" that is not a string', "put the value in quotes")


def _name(document: Mapping[str, Any], path: str) -> str | None:
    name = _text(document, "name", path)
    if name is None or is_safe_name(name):
        return name
    fix = 'give it a name such as "release-notes"'
    raise Unreadable(path, f'has the "name" "{name}", which is not a name', fix)


def _entry(document: Mapping[str, Any], path: str) -> str:
    given = _text(document, "entry", path)
    if given is None:
        return ENTRY
    entry = os.path.normpath(given)
    if entry.partition("/")[0] in ("", ".", "..") or not entry.isprintable():
        fix = f'name a file inside it, such as "{ENTRY}"'
        raise Unreadable(path, f'has an "entry" that leaves the program: "{given}"', fix)
    return entry.removesuffix(".rein") + ".rein"


def _limit(document: Mapping[str, Any], key: str, default: int, path: str) -> int:
    value = document.get(key, default)
    if type(value) is int and value > 0:
        return value
    fix = f'write a whole number above 0, such as "{key}": {default}'
    raise Unreadable(path, f'has a "{key}" that is not a positive integer', fix)
