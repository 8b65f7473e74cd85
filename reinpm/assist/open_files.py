"""The files that an editor has open, and a live program around each."""

import os
from collections.abc import Hashable, Iterator
from contextlib import suppress

from reinpm.analysis.live import LiveProgram, identity_of
from reinpm.assist.source_files import SourceFile, source_in
from reinpm.base.errors import ReinError
from resolver.findings import Finding


def canonical(path: str) -> str:
    """The one spelling of a file's path. A link to a file stays a file of its own folder."""
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)


class OpenFiles:
    """Every path is `canonical`. Each program is read when it is first asked about."""

    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        self._around: dict[str, LiveProgram] = {}
        self._programs: dict[Hashable, LiveProgram] = {}
        self._paths: dict[str, str] = {}

    def put(self, path: str, text: str) -> None:
        """Open a file, or take its new text."""
        is_new = path not in self.texts and not os.path.isfile(path)
        self.texts[path] = text
        self._tell(path, text, is_listed_otherwise=is_new)

    def close(self, path: str) -> None:
        self.texts.pop(path, None)
        self._around.pop(path, None)
        self._programs = {identity_of(live.copy): live for live in self._around.values()}
        self._tell(path, None, is_listed_otherwise=not os.path.isfile(path))

    def refresh(self) -> bool:
        """Catch up with the disk, and tell whether anything there had changed."""
        moved = (live.has_lost(path) for path, live in self._around.items())
        if any(live.is_stale() for live in self._programs.values()) or any(moved):
            self.reset()
            return True
        return False

    def reset(self) -> None:
        self._around, self._programs, self._paths = {}, {}, {}

    def source(self, path: str) -> SourceFile | None:
        """A `.rein` file, open or not, if it could be parsed."""
        live = self.program_around(path)
        return source_in(live, path) if live else None

    def programs(self) -> list[LiveProgram]:
        for path in self.texts:
            self.program_around(path)
        return list(dict.fromkeys(self._around.values()))

    def findings(self) -> dict[str, list[Finding]]:
        """What `rein check` finds in the programs of the open files, by the file that it is in."""
        found: dict[str, dict[Hashable, Finding]] = {}
        for finding in self._all_findings():
            if finding.path not in self._paths:
                self._paths[finding.path] = canonical(finding.path)
            in_file = found.setdefault(self._paths[finding.path], {})
            # Two open programs may reach one file.
            in_file.setdefault((finding.line, finding.column, finding.fault), finding)
        return {path: list(in_file.values()) for path, in_file in found.items()}

    def program_around(self, path: str) -> LiveProgram | None:
        """None for a file that is no source: a bundle, say, which nobody edits."""
        if path in self._around or not path.endswith(".rein"):
            return self._around.get(path)
        with suppress(ReinError):  # the bundle is damaged
            live = LiveProgram(path, self.texts)
            if live.copy.files is not None:
                return None
            if path not in self.texts:
                return self._programs.get(identity_of(live.copy), live)
            self._around[path] = self._programs.setdefault(identity_of(live.copy), live)
        return self._around.get(path)

    def _all_findings(self) -> Iterator[Finding]:
        for live in self.programs():
            yield from live.findings

    def _tell(self, path: str, text: str | None, *, is_listed_otherwise: bool) -> None:
        if is_listed_otherwise:
            self.reset()
        real = os.path.realpath(path)
        for live in self._programs.values():
            live.edit(real, text)
