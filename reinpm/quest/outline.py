"""Outline a program, broken or not: its functions, what each asks and whom each calls."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from posixpath import dirname, join, normpath
from typing import Any, NamedTuple

from reinpm.analysis.gate import Gate
from reinpm.language.answers import describe
from reinpm.language.keys import asked
from reinpm.language.units import Unit
from resolver.binding import Copy
from resolver.closure import Closure, ProgramFile
from scopes.files import MAX_FILE_BYTES
from scopes.walks import reachable

# What can be told of a file that does not parse. Each is strict, since a wrong guess would
# hold an honest repair to something that was never there.
_REMARK = re.compile(r"^\s*//.*|/\*(?s:.*?)\*/", re.MULTILINE)
_CALL = re.compile(r"\b(?:return|await)\s+@([\w./-]*\w)")
_IMPORT = re.compile(r"""^import\b[^\n]*?(\w+)\s*\}?\s*from\s*["']([\w./-]+)["']""", re.MULTILINE)
_ANSWER = re.compile(r"^\s*const\s+(\w+)\s*:[^=`]{0,500}=\s*await\b", re.MULTILINE)
_CHOICE = re.compile(r"""\b(\w+)\s*:\s*(?:boolean\b|["'|])""")
_CONDITION = re.compile(r"^\s*(?:\}\s*else\s+)?(?:if|switch)\s*\((.*)", re.MULTILINE)


class Part(NamedTuple):
    """One `.rein` file. If it did not parse, `asks` and `calls` are what its text shows."""

    parsed: bool
    asks: list[str]  # each as `name`, `name=option`, `name.field` or `name.field=option`
    calls: list[str]  # one for each call: `./path` in this program, `@name` for another


class Outline(NamedTuple):
    entry: str
    limits: dict[str, int]
    parts: dict[str, Part]

    def reached(self) -> dict[str, Part]:
        """The parts that the entry leads to; all of them, if there is no entry to go by."""
        if self.entry not in self.parts:
            return self.parts
        return {name: self.parts[name] for name in reachable([self.entry], self._callees)}

    def _callees(self, name: str) -> list[str]:
        called = (call.removeprefix("./") for call in self.parts[name].calls)
        return [callee for callee in called if callee in self.parts]


def calls_in(parts: Iterable[Part]) -> Counter[str]:
    return Counter(call for part in parts for call in part.calls)


def files_of(gate: Gate, copy: Copy) -> list[ProgramFile]:
    return [ProgramFile(copy, name) for name in gate.parses.names(copy)]


def outline_of(gate: Gate, copy: Copy) -> Outline:
    manifest = copy.program.manifest
    entry = manifest.entry
    limits = {
        "maxLineLength": manifest.max_line_length,
        "maxFunctionLines": manifest.max_function_lines,
    }
    if manifest.fault:  # then those are the defaults, and the text says what was meant
        text = _raw_text(f"{copy.place}/rein.json")
        for key in limits:
            if meant := re.search(rf"{key}\W+0*([1-9]\d{{0,8}})", text):
                limits[key] = int(meant[1])
        if meant := re.search(r'"entry"\s*:\s*"([^"]+)"', text):
            entry = normpath(meant[1])
    files = files_of(gate, copy)
    # Only its own files: a struct may lie one link away, but nothing farther matters.
    gate.connect(Closure(dict.fromkeys(files), [], {}))
    units = filter(None, map(gate.loader.unit, files))
    parts = {unit.name: _part(unit) if unit.file else _guessed(copy, unit.name) for unit in units}
    return Outline(entry.removesuffix(".rein"), limits, parts)


def _part(unit: Unit) -> Part:
    asks = [each for field in asked(unit, frozenset()) for each in _spelled(describe(field, unit))]
    references = unit.file.references if unit.file else ()
    return Part(True, asks, [f"@{r.program}" if r.program else f"./{r.path}" for r in references])


def _spelled(field: Mapping[str, Any], owner: str = "") -> Iterator[str]:
    name = owner + field["name"]
    yield name
    # A repair has to change an empty or hidden member, and may retype a union of one.
    if len(options := {each for each in field["options"] or () if each and each.isprintable()}) > 1:
        yield from (f"{name}={option}" for option in sorted(options))
    for inner in field.get("fields", ()):
        yield from _spelled(inner, f"{name}.")


def _guessed(copy: Copy, name: str) -> Part:
    text = _REMARK.sub("", _raw_text(f"{copy.place}/{name}.rein"))
    words = Counter(re.findall(r"\w+", text))
    paths = _CALL.findall(text) + [path for word, path in _IMPORT.findall(text) if words[word] > 1]
    calls = [
        f"./{normpath(join(dirname(name), path.removesuffix('.rein')))}"
        if path.startswith(".")
        else f"@{path.partition('/')[0]}"
        for path in paths
        if ".schema" not in path  # such an import has to go
    ]
    tested = set(re.findall(r"(?<![\w.])\w+", " ".join(_CONDITION.findall(text))))
    questions = [word for word in _CHOICE.findall(text) if word in tested]
    return Part(False, list(dict.fromkeys(questions + _ANSWER.findall(text))), calls)


def _raw_text(path: str) -> str:
    """The ASCII in a file, whatever its encoding."""
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(MAX_FILE_BYTES).replace(b"\0", b"").decode("ascii", "ignore")
    return ""
