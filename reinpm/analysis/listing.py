"""List the programs of a catalog."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from resolver.identity import source_of
from scopes.catalog import Catalog, Program
from scopes.files import Unreadable


class Listed(NamedTuple):
    program: Program
    shadowed_by: Program | None

    @property
    def source(self) -> str | None:
        source = source_of(self.program)
        return source.identity if source else None


def list_programs(
    catalog: Catalog, patterns: Sequence[str] = (), *, shadowed: bool = False
) -> list[Listed]:
    """The programs that match a pattern, or all of them, by name and then closest first."""
    rows = [Listed(*pair) for pair in catalog.everything() if shadowed or pair[1] is None]
    if patterns:
        rows = [row for row in rows if any(matches(row, pattern) for pattern in patterns)]
    return sorted(rows, key=lambda row: row.program.name)


def matches(row: Listed, pattern: str) -> bool:
    from fnmatch import fnmatchcase

    return fnmatchcase(row.program.name, pattern)


def changed_at(program: Program) -> int:
    """When a program was last written or installed."""
    # pnpm's folders are made anew by every change to the scope; their files are not.
    paths = [f"{program.path}/{program.manifest.entry}", *[program.path] * (program.spec is None)]
    return max((os.stat(path).st_mtime_ns for path in paths if os.path.exists(path)), default=0)


def description_of(program: Program) -> str:
    """The manifest's description, or else the first paragraph of the entry's doc comment."""
    if program.manifest.description:
        return program.manifest.description
    from reinpm.analysis.program_files import read_source
    from reinpm.language.tokens import function_doc
    from resolver.binding import Copy
    from resolver.closure import entry_of

    try:
        text = read_source(*entry_of(Copy(program, os.path.realpath(program.path))))
    except Unreadable:
        return ""
    return _first_paragraph(function_doc(text or ""))


def detailed(catalog: Catalog, rows: Sequence[Listed]) -> list[dict[str, Any]]:
    """The rows of `list --json`: each with its inputs and its first step."""
    from reinpm.analysis.gate import Gate
    from reinpm.language.answers import describe_parameter
    from reinpm.runs.launch import first_steps

    details = []
    steps = first_steps(Gate(catalog), [row.program for row in rows])
    for row, (examination, step) in zip(rows, steps, strict=True):
        program, winner, entry = row.program, row.shadowed_by, examination.entry
        own = _first_paragraph(entry.description) if entry and entry.file else None
        described = program.manifest.description or own
        detail = {
            "name": program.name,
            "scope": scope_of(program),
            "path": program.path,
            "description": described or description_of(program),
            "version": program.manifest.version,
            "entry": program.manifest.entry,
            "source": row.source,
            "inputs": [describe_parameter(f, entry) for f in entry.inputs.values()]
            if entry
            else [],
            "shadowed": winner is not None,
            "shadowed_by": scope_of(winner) if winner else None,
            "first_step": step,
        }
        details.append(detail | {"warning": program.warning} if program.warning else detail)
    return details


def scope_of(program: Program) -> str:
    return program.scope.kind if program.scope else "path"


def _first_paragraph(doc: str) -> str:
    return " ".join(doc.partition("\n\n")[0].split())
