"""The rules about what a program ships beside its code. `check` applies them; a step does not."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from reinpm.analysis import named_files, skill_format
from reinpm.analysis.hidden_files import hidden_in_files
from reinpm.analysis.loader import Loader
from reinpm.analysis.program_files import other_files, shipped_files
from resolver.binding import Copy
from resolver.closure import Closure, ProgramFile
from resolver.findings import Diagnostic, Finding, Span
from scopes.files import Unreadable
from scopes.skill import front_matter


def shipped_findings(loader: Loader, closure: Closure, own: Collection[Copy]) -> Iterator[Finding]:
    """Hidden text in the whole closure; the rest only in the programs that were asked about."""
    parsed: dict[str, set[str]] = {}
    for function in closure.functions:
        parsed.setdefault(function.copy.place, set()).add(function.file)
        if function.copy in own and _is_on_disk(function.copy):
            yield from _of_text(loader, function)
    for copy in {copy.place: copy for copy in closure.copies if _is_on_disk(copy)}.values():
        if copy.fetched:
            files = shipped_files(copy.place)
        else:
            # A folder that is being worked on holds much that it will never ship.
            files = [] if copy.program.lone else list(other_files(copy))
        unread = (file for file in files if file not in parsed[copy.place])
        yield from hidden_in_files(copy.program.name, copy.program.path, unread)


def _is_on_disk(copy: Copy) -> bool:
    return copy.files is None and not (copy.program.manifest.fault or copy.program.absent)


def _of_text(loader: Loader, function: ProgramFile) -> Iterator[Finding]:
    copy, parsed = function.copy, loader.parses.parsed(function)
    if parsed is None or parsed.file is None:
        return
    program, lines = copy.program, parsed.lines
    if program.manifest.kind == "flow":
        found = list(named_files.missing_from_flow(lines.text, program.home))
    else:
        found = list(named_files.missing_from_skill(lines.text, program.home))
        home = None if program.spec is not None else program.home
        with suppress(Unreadable):  # an editor's unsaved text may be half written
            fields = front_matter(lines.text, function.file).fields
            departures = skill_format.departures(fields, home)
            for line, fault in departures:
                at = lines.starts[line - 1]
                found.append(Diagnostic(Span(at, at + len(lines.each[line - 1])), fault))
    yield from (loader.place(function, *each) for each in found)
