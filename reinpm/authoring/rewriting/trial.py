"""Try rewrites in memory, and tell which failures they would add."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from functools import cached_property

from reinpm.analysis.parses import Parsed, Parses, parse_text
from reinpm.analysis.workspace import Workspace
from reinpm.authoring.rewriting.rewrite import FileEdits, Rewrite
from reinpm.authoring.rewriting.source import REWRITE_FAILS, SourceCode
from reinpm.base.errors import ReinError
from reinpm.language.checker import sizes
from reinpm.language.diagnostics import Diagnostics
from reinpm.language.edits import difference
from resolver.binding import Copy
from resolver.closure import ProgramFile
from resolver.findings import Fault, Finding
from scopes.manifest import Manifest


class Draft:
    """A program after any number of rewrites, none of which is on the disk yet."""

    def __init__(self, source: SourceCode, *, deny_deprecated: bool = False) -> None:
        self.source, self._deny_deprecated = source, deny_deprecated
        self._first: dict[str, str] = {}  # the text that each file had, by the path that it had
        self._origins: dict[str, str] = {}  # the path that each changed file had
        self._keys: dict[str, str] = {}
        self._is_safe = True

    @cached_property
    def findings(self) -> Sequence[Finding]:
        workspace, copy = self.source.workspace, self.source.copy
        return workspace.check([copy], deny_deprecated=self._deny_deprecated).findings

    def after(self, rewrite: Rewrite) -> "Draft":
        source = self.source
        before = {path: file.before for path, file in rewrite.files.items()}
        before |= {path: source.parsed(source.name(path)).lines.text for path in rewrite.moves}
        after = before | {path: file.after for path, file in rewrite.files.items()}
        texts = {rewrite.moves.get(path, path): text for path, text in after.items()}
        gone = rewrite.moves.keys() - texts.keys()
        unsaved = {p: text for p, text in source.workspace.unsaved.items() if p not in gone}
        workspace = Workspace(source.workspace.catalog, unsaved | texts)
        workspace.parses = _ParsesAfter(source.workspace.parses, workspace.unsaved, texts, gone)

        draft = Draft(SourceCode(workspace, source.copy), deny_deprecated=self._deny_deprecated)
        origins = {path: self._origins.get(path, path) for path in before}
        draft._first = {origins[path]: text for path, text in before.items()} | self._first
        draft._origins = {
            rewrite.moves.get(path, path): origin
            for path, origin in (self._origins | origins).items()
        }
        firsts = {new: old for old, new in self._keys.items()}
        draft._keys = {old: _carried(new, rewrite.keys) for old, new in self._keys.items()}
        for old, new in rewrite.keys.items():
            draft._keys[_carried(old, firsts)] = _in_answer(new, rewrite.keys)
        draft._is_safe = self._is_safe and rewrite.is_safe
        return draft

    def origin_of(self, finding: Finding) -> str:
        """The path that the file of a finding had at first."""
        if finding.root != self.source.copy.program.path:
            return finding.path
        path = f"{self.source.copy.place}/{finding.file}"
        return self._origins.get(path, path)

    def failure_added(self, rewrite: Rewrite, after: "Draft") -> Finding | None:
        """A failure that `after`, which is this draft once rewritten, has and this one lacks."""
        counts = Counter((self.origin_of(f), f.fault.rule) for f in self.findings)
        # To mend a syntax error brings to light what it hid, and adds only what makes lines long.
        names = (self.source.name(path) for path in rewrite.files if path.endswith(".rein"))
        reveals = not rewrite.moves and any(
            _errors(after.source, n) < _errors(self.source, n) for n in names
        )
        # Those on lines that did not change use up the count, so that the new one is named.
        unchanged = {finding.excerpt for finding in self.findings}
        for finding in sorted(after.findings, key=lambda each: each.excerpt not in unchanged):
            counts[key := (after.origin_of(finding), finding.fault.rule)] -= 1
            counted = not reveals or finding.fault.rule is sizes.LINE_TOO_LONG
            if counts[key] < 0 and finding.level == "fail" and counted:
                return finding
        return None

    def rewrite(self, title: str) -> Rewrite:
        """One rewrite that does all that this draft has been through."""
        files = {}
        for path, origin in self._origins.items():
            before, after = self._first[origin], self.source.workspace.unsaved[path]
            if before != after:
                files[origin] = FileEdits(before, (difference(before, after),))
        moves = {origin: path for path, origin in self._origins.items() if origin != path}
        return Rewrite(title, files, moves, self._is_safe, self._keys)


def refuse_failures(source: SourceCode, rewrite: Rewrite) -> None:
    """Raise if a rewrite would add a `fail` finding to its program."""
    draft = Draft(source)
    if added := draft.failure_added(rewrite, draft.after(rewrite)):
        raise would_fail(f"{added.file}:{added.line}", added.fault)


def refuse_oversize(source: SourceCode, rewrite: Rewrite) -> None:
    """As `refuse_failures`, for the sizes and the syntax of each edited file alone. It is quick."""
    for path, file in rewrite.files.items():
        if path.endswith(".rein"):
            name = source.name(path)
            refuse_worse(source.manifest, name, source.parsed(name), parse_text(file.after, name))


def refuse_worse(manifest: Manifest, name: str, before: Parsed, after: Parsed) -> None:
    def failures(parsed: Parsed) -> Diagnostics:
        with Diagnostics(parsed.diagnostics if not before.diagnostics else ()) as found:
            if parsed.file:
                limits = manifest.max_line_length, manifest.max_function_lines
                sizes.check(parsed.file, *limits, found)
        return found

    earlier = [fault for _, fault in failures(before)]
    counts = Counter(fault.rule for fault in earlier)
    for span, fault in sorted(failures(after), key=lambda each: each.fault not in earlier):
        counts[fault.rule] -= 1
        if counts[fault.rule] < 0:
            line, _ = after.lines.position(span.at)
            raise would_fail(f"{name}.rein:{line}", fault)


def would_fail(place: str, fault: Fault) -> ReinError:
    message = f"it would add a failure at {place}: {fault.message} [{fault.rule.id}]"
    return ReinError(REWRITE_FAILS, message, f"first make way for it: {fault.fix}")


def _carried(key: str, renames: Mapping[str, str]) -> str:
    return _in_answer(renames.get(key, key), renames)


def _in_answer(key: str, renames: Mapping[str, str]) -> str:
    """The key of a field follows that of its answer."""
    answer, _, field = key.rpartition(".")
    return f"{renames[answer]}.{field}" if "." in answer and answer in renames else key


def _errors(source: SourceCode, name: str) -> int:
    parsed = source.workspace.parses.parsed(ProgramFile(source.copy, name))
    return len(parsed.diagnostics) if parsed else 0


class _ParsesAfter(Parses):
    """Reads again only what has changed, and no longer finds what has been moved away."""

    def __init__(
        self,
        before: Parses,
        unsaved: Mapping[str, str],
        changed: Container[str],
        gone: Container[str],
    ) -> None:
        super().__init__(unsaved)
        self._before, self._changed, self._gone = before, changed, gone
        self._seen: dict[ProgramFile, Parsed | None] = {}

    def names(self, copy: Copy) -> list[str]:
        return [name for name in super().names(copy) if self.parsed(ProgramFile(copy, name))]

    def parsed(self, function: ProgramFile) -> Parsed | None:
        if function not in self._seen:
            path = f"{function.copy.place}/{function.file}"
            if path in self._changed:
                self._seen[function] = super().parsed(function)
            else:
                self._seen[function] = None if path in self._gone else self._before.parsed(function)
        return self._seen[function]
