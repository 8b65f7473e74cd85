"""Apply fixes until none is left, and show a finding's fix as edits."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from reinpm.analysis.rewritten import LeftOut
from reinpm.analysis.workspace import Workspace
from reinpm.authoring.rewriting.fixes import fix_for
from reinpm.authoring.rewriting.rewrite import Rewrite, merged
from reinpm.authoring.rewriting.source import SourceCode, is_rewritable
from reinpm.authoring.rewriting.trial import Draft, refuse_oversize, would_fail
from reinpm.base.errors import ReinError
from reinpm.language.lines import Lines
from resolver.binding import Copy
from resolver.findings import Finding
from scopes.catalog import Program

MOST_WITH_EDITS = 200
_MOVING = ("function-misplaced", "path-invalid")
_NEVER_SAFE = (*_MOVING, "name-case")  # as is known before their fixes are worked out


class Mended(NamedTuple):
    rewrite: Rewrite
    left_out: list[LeftOut]


class _Fix(NamedTuple):
    finding: Finding
    rewrite: Rewrite


def fix_programs(
    workspace: Workspace, programs: Sequence[Program | Copy], *, unsafe: bool, deny_deprecated: bool
) -> Mended:
    """As `fix_all`, for those of some programs that are the user's own."""
    each = [
        fix_all(source, unsafe=unsafe, deny_deprecated=deny_deprecated)
        for source in _sources(workspace, programs)
    ]
    left_out = [place for mended in each for place in mended.left_out]
    if len(programs) == 1 and not each:
        reason = "only the flows that you are working on are fixed, never a fetched program"
        left_out.append(LeftOut(workspace.copy_of(programs[0]).program.path, 1, reason))
    return Mended(merged("Fix all", [mended.rewrite for mended in each]), left_out)


def fix_all(source: SourceCode, *, unsafe: bool = False, deny_deprecated: bool = False) -> Mended:
    """All the safe fixes, or all, and then those of the findings that they bring to light."""
    fixer = _Fixer(Draft(source, deny_deprecated=deny_deprecated), unsafe)
    while True:
        count, fixer.left_out = fixer.count, {}
        while fixer.round():
            pass
        # What was left out is tried once more, if a later fix may have made room for it.
        if fixer.count == count or not fixer.left_out:
            left_out = list(fixer.left_out.values())
            return Mended(fixer.draft.rewrite("Fix all"), left_out)


class _Fixer:
    def __init__(self, draft: Draft, unsafe: bool) -> None:
        self.draft, self._unsafe = draft, unsafe
        self.count = 0
        self.left_out: dict[object, LeftOut] = {}

    def round(self) -> bool:
        """Try fixes that do not get in each other's way. False once there are none."""
        batch = self._batch()
        accepted: list[_Fix] = []
        after, waiting = self.draft, [batch] if batch else []
        while waiting:
            fixes = waiting.pop()
            rewrite = merged("Fix", [each.rewrite for each in (*accepted, *fixes)])
            tried = self.draft.after(rewrite)
            failure = self.draft.failure_added(rewrite, tried)
            if failure is None:
                accepted, after = [*accepted, *fixes], tried
            elif len(fixes) > 1:
                waiting += fixes[len(fixes) // 2 :], fixes[: len(fixes) // 2]
            else:
                refusal = would_fail(f"{failure.file}:{failure.line}", failure.fault)
                self._leave_out(fixes[0].finding, refusal)
        self.draft = after
        self.count += len(accepted)
        return bool(batch)

    def _batch(self) -> list[_Fix]:
        """Edits that do not overlap or, once there are none, one move."""
        findings = self.draft.findings
        moving = [f for f in findings if f.fault.rule.id in _MOVING]
        batch, taken = [], dict[str, list[tuple[int, int]]]()
        for fix in self._fixes([f for f in findings if f.fault.rule.id not in _MOVING]):
            spans = [(p, e.at, e.end) for p, file in fix.rewrite.files.items() for e in file.edits]
            if not any(a <= end and at <= b for p, at, end in spans for a, b in taken.get(p, ())):
                batch.append(fix)
                for path, at, end in spans:
                    taken.setdefault(path, []).append((at, end))
        if batch:
            return batch
        first = next(self._fixes(moving), None)
        return [first] if first else []

    def _fixes(self, findings: Sequence[Finding]) -> Iterator[_Fix]:
        for finding in findings:
            is_wanted = self._unsafe or finding.fault.rule.id not in _NEVER_SAFE
            if not is_wanted or self._key(finding) in self.left_out:
                continue
            try:
                rewrite = fix_for(self.draft.source, finding)
                if rewrite and (rewrite.is_safe or self._unsafe):
                    refuse_oversize(self.draft.source, rewrite)
                    yield _Fix(finding, rewrite)
            except ReinError as refusal:
                self._leave_out(finding, refusal)

    def _leave_out(self, finding: Finding, refusal: ReinError) -> None:
        reason = f"the fix of {finding.fault.rule.id} is left out: {refusal.message}"
        self.left_out[self._key(finding)] = LeftOut(finding.path, finding.line, reason)

    def _key(self, finding: Finding) -> object:
        """What stays the same of a finding while the lines above it change."""
        return self.draft.origin_of(finding), finding.fault, finding.excerpt, finding.column


def with_edits(
    workspace: Workspace, programs: Sequence[Program | Copy], findings: Sequence[Finding]
) -> list[Finding]:
    """The findings, the first of each of these programs with the edits of their fixes."""
    sources = {source.copy.program.path: source for source in _sources(workspace, programs)}
    seen, found = Counter[str](), list(findings)
    for index, finding in enumerate(findings):
        seen[finding.root] += 1
        if (source := sources.get(finding.root)) and seen[finding.root] <= MOST_WITH_EDITS:
            with suppress(ReinError):
                if rewrite := fix_for(source, finding):
                    refuse_oversize(source, rewrite)
                    found[index] = finding._replace(edits=tuple(_as_json(source, rewrite)))
    return found


def _sources(workspace: Workspace, programs: Sequence[Program | Copy]) -> list[SourceCode]:
    """The user's own among these programs, each folder once."""
    copies = {copy.place: copy for copy in map(workspace.copy_of, programs)}
    return [SourceCode(workspace, copy) for copy in copies.values() if is_rewritable(copy)]


def _as_json(source: SourceCode, rewrite: Rewrite) -> Iterator[dict[str, Any]]:
    root = f"{source.copy.place}/"
    for path, file in rewrite.files.items():
        lines = Lines(file.before)
        for edit in file.edits:
            line, column = lines.position(edit.at)
            end_line, end_column = lines.position(edit.end)
            yield {
                "file": path.removeprefix(root),
                "line": line,
                "column": column,
                "end_line": end_line,
                "end_column": end_column,
                "text": edit.text,
                "safe": rewrite.is_safe,
            }
    for old, new in rewrite.moves.items():
        yield {"file": old.removeprefix(root), "move_to": new.removeprefix(root), "safe": False}
