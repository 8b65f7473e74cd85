"""A program and its whole closure as one readable text, and back."""

import json
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from reinpm.analysis.parses import BUNDLE_HEAD
from reinpm.base import codes
from reinpm.base.errors import ReinError, newer_format
from reinpm.base.text import to_json
from resolver.binding import Binding, Copy
from resolver.identity import Source
from scopes.catalog import Program
from scopes.files import Unreadable, read_text
from scopes.manifest import Manifest

if TYPE_CHECKING:
    from reinpm.analysis.gate import Examination

FORMAT_VERSION = 2  # a bundle with no skill or schema in it is still written as format 1
MAX_BUNDLE_BYTES = 64 << 20

# Lines of the bundle's own start with the mark. A source line that does gets `|` before it.
_MARK = "//// "
_END = f"{_MARK}end"


def write_bundle(examination: "Examination", *, keep_folders: bool = False) -> str:
    """The bundle of a program that passed. With `keep_folders`, steps name the same folders."""
    closure, parses = examination.closure, examination.gate.parses
    numbers = {copy: number for number, copy in enumerate(closure.copies)}
    originals: dict[str, int] = {}
    paths: dict[str, int] = {}
    sections: dict[Copy, list[str]] = {}
    for copy, number in numbers.items():
        source = copy.identity
        # A path says where the bundle was made, which is nothing to its readers.
        if source.startswith("/"):
            source = f"local:{paths.setdefault(source, number)}"
        head = _head(copy, source, numbers) | {"copy": originals.setdefault(copy.place, number)}
        head |= {"folder": copy.folder} if keep_folders else {}
        sections[copy] = ["", f"{_MARK}program {to_json(head)}"]
    for function in closure.functions:
        if function.copy.program.manifest.kind == "skill":
            # As JSON strings, its lines stay exact whatever is done to the bundle's line ends.
            exact = map(to_json, (parses.text(function) or "").split("\n"))
            sections[function.copy] += [f"{_MARK}file {function.file}", *exact]
        elif parsed := parses.parsed(function):
            lines = "\n".join(parsed.lines.each).removesuffix("\n").split("\n")
            sections[function.copy] += [f"{_MARK}file {function.file}", *map(_quoted, lines)]
    body = [line for section in sections.values() for line in section][1:]
    is_plain = all(function.file.endswith(".rein") for function in closure.functions)
    return "\n".join([f"{BUNDLE_HEAD}{1 if is_plain else FORMAT_VERSION}", *body, _END, ""])


def is_bundle(path: str) -> bool:
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(len(BUNDLE_HEAD)) == BUNDLE_HEAD


def open_bundle(path: str) -> Copy:
    """The program in a bundle file."""
    try:
        return read_bundle(read_text(path, MAX_BUNDLE_BYTES) or "", path)
    except Unreadable as error:
        raise ReinError(codes.FILE_INVALID, str(error), error.fix) from None


def read_bundle(text: str, path: str) -> Copy:
    """The first program of a bundle, with each of its names bound inside the bundle."""
    first, *lines = text.replace("\r\n", "\n").rstrip().split("\n")
    version = first.removeprefix(BUNDLE_HEAD)
    if version not in ("1", str(FORMAT_VERSION)):
        raise newer_format(f"{path} is a bundle", version, FORMAT_VERSION)
    try:
        sections = list(_sections(lines))
        copies = [_copy(head, files, path) for head, files in sections]
        for copy, (head, _) in zip(copies, sections, strict=True):
            copy.bindings = {name: Binding(copies[n]) for name, n in head["bindings"].items()}
        return copies[0]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        hint = "make it again with `rein bundle`"
        raise ReinError(
            codes.FILE_DAMAGED, f"the bundle {path} is damaged or cut short", hint
        ) from None


def _head(copy: Copy, source: str, numbers: dict[Copy, int]) -> dict[str, Any]:
    manifest = copy.program.manifest
    return {
        "name": copy.program.name,
        "version": manifest.version,
        "source": source,
        "description": manifest.description,
        "entry": manifest.entry,
        "maxFunctionLines": manifest.max_function_lines,
        "maxLineLength": manifest.max_line_length,
        "bindings": {
            name: numbers[b.copy] for name, b in copy.bindings.items() if b.copy in numbers
        },
    }


def _quoted(line: str) -> str:
    return f"{_MARK}|{line}" if line.startswith(_MARK) else line


def _sections(lines: list[str]) -> Iterator[tuple[dict[str, Any], dict[str, list[str]]]]:
    if lines.pop() != _END:
        raise ValueError
    files: dict[str, list[str]] = {}
    current: list[str] = []
    for line in lines:
        if line.startswith(f"{_MARK}program "):
            files, current = {}, []
            yield json.loads(line.removeprefix(f"{_MARK}program ")), files
        elif line.startswith(f"{_MARK}file "):
            current = files[line.removeprefix(f"{_MARK}file ")] = []
        else:
            current.append(line.removeprefix(f"{_MARK}|"))


def _copy(head: dict[str, Any], files: dict[str, list[str]], path: str) -> Copy:
    name = str(head["name"])
    manifest = Manifest(
        version=head["version"] and str(head["version"]),
        description=head["description"] and str(head["description"]),
        entry=str(head["entry"]),
        max_function_lines=int(head["maxFunctionLines"]),
        max_line_length=int(head["maxLineLength"]),
    )
    copy = Copy(Program(name, f"{path}/{name}", manifest), f"{path}/{int(head['copy'])}")
    copy.source = Source("copy", str(head["source"]))
    copy.folder = str(head.get("folder") or os.path.dirname(path))
    copy.files = {file: _text(file, lines) for file, lines in files.items()}
    return copy


def _text(file: str, lines: list[str]) -> str:
    if file.endswith((".rein", ".schema.json")):
        return "\n".join([*lines, ""])
    return "\n".join(json.loads(line) for line in lines if line)
