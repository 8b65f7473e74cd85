"""Which answer keys a rewrite changes, and the edits that carry that into the program's tests."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from reinpm.analysis.program_files import read_file
from reinpm.authoring.rewriting.rewrite import FileEdits, Rewrite
from reinpm.authoring.rewriting.source import SourceCode
from reinpm.language.edits import difference
from reinpm.language.keys import asked
from scopes.files import Unreadable

_VISIT = r"([^>#]+)(#\d+)?\.(\w+)"  # one part of a key: its function, which visit, and a name


class Renames(NamedTuple):
    """New names, by the old ones."""

    functions: Mapping[str, str] = {}
    values: Mapping[tuple[str, str], str] = {}  # by function and name
    fields: Mapping[tuple[str, str, str], str] = {}  # by function, answer and field
    inputs: Mapping[str, str] = {}  # of the entry
    strings: Mapping[str, str] = {}  # those of the fields that are strings

    def key(self, old: str) -> str:
        def renamed(visit: re.Match[str]) -> str:
            function, number, name = visit.groups("")
            name = self.values.get((function, name), name)
            return f"{self.functions.get(function, function)}{number}.{name}"

        return re.sub(_VISIT, renamed, old)

    def field(self, key: str, old: str) -> str:
        visit = re.fullmatch(_VISIT, key.rpartition(">")[2])
        return self.fields.get((visit[1], visit[3], old), old) if visit else old

    def from_outside(self, name: str) -> "Renames":
        """As they are in the runs of another program, which calls this one `@name`."""
        at = f"@{name}/"
        return Renames(
            functions={at + old: at + new for old, new in self.functions.items()},
            values={(at + function, old): new for (function, old), new in self.values.items()},
            fields={(at + fn, answer, old): new for (fn, answer, old), new in self.fields.items()},
            strings=self.strings,
        )

    def joined(self, other: "Renames") -> "Renames":
        return Renames(
            functions={**self.functions, **other.functions},
            values={**self.values, **other.values},
            fields={**self.fields, **other.fields},
            inputs={**self.inputs, **other.inputs},
            strings={**self.strings, **other.strings},
        )


def with_renames(source: SourceCode, rewrite: Rewrite, renames: Renames) -> Rewrite:
    """A rewrite, with the keys that it changes and with those changed in every test file."""
    files = dict(rewrite.files) | dict(edits_to_tests(source, renames))
    return rewrite._replace(files=files, is_safe=False, keys=dict(_changed(source, renames)))


def _changed(source: SourceCode, renames: Renames) -> Iterator[tuple[str, str]]:
    yield from renames.inputs.items()
    for function in dict.fromkeys([*renames.functions, *(each for each, _ in renames.values)]):
        for field in asked(source.units[function], frozenset()):
            if (new := renames.key(old := f"{function}.{field.name}")) != old:
                yield old, new
    for (function, answer, old), new in renames.fields.items():
        yield f"{function}.{answer}.{old}", f"{function}.{answer}.{new}"


def edits_to_tests(source: SourceCode, renames: Renames) -> Iterator[tuple[str, FileEdits]]:
    if not (source.test_files and any(renames)):
        return
    from reinpm.authoring.testing.cases import MAX_TEST_BYTES
    from reinpm.authoring.testing.renaming import rename_keys

    olds = {
        *renames.functions,
        *renames.inputs,
        *(n[-1] for n in (*renames.values, *renames.fields)),
    }
    for file in source.test_files:
        with suppress(Unreadable):  # `rein test` says what is wrong with it
            before = read_file(source.copy, file, source.workspace.unsaved, MAX_TEST_BYTES) or ""
            if not any(old in before for old in olds):
                continue
            after = rename_keys(
                before,
                renames.key,
                field=renames.field,
                inputs=renames.inputs,
                strings=renames.strings,
            )
            if after != before:
                source.refuse_link(path := f"{source.copy.place}/{file}")
                yield path, FileEdits(before, (difference(before, after),))
