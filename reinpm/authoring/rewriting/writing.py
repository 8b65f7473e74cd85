"""Put a rewrite on the disk, so that a kill at any moment loses no file."""

import codecs
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from reinpm.analysis.rewritten import LeftOut, Rewritten
from reinpm.authoring.rewriting.rewrite import Rewrite
from reinpm.base.codes import code
from reinpm.base.errors import ReinError
from reinpm.system.access import copy_access
from reinpm.system.durable import flush_all, make_folders, remove_durably, write_all_durably
from reinpm.system.saving import restore_bytes, saved_bytes

FILE_CHANGED = code("file-changed", "A file changed while it was being rewritten.")


def carry_out(
    rewrite: Rewrite, left_out: Sequence[LeftOut], cwd: str, *, diff: bool = False
) -> Rewritten:
    """Write a rewrite or, with `diff`, only show it. The folder `cwd` stays even if emptied."""
    if not diff:
        try:
            write(rewrite)
        finally:
            for path in (*rewrite.moves, *rewrite.moves.values()):
                _remove_empty_folders(os.path.dirname(path), cwd)
        return summary(rewrite, left_out)._replace(written=True)
    paths = sorted({*rewrite.files, *rewrite.moves})
    shown = "".join(line for path in paths for line in _diff(rewrite, path, cwd))
    return summary(rewrite, left_out)._replace(diff=shown)


def summary(rewrite: Rewrite, left_out: Sequence[LeftOut]) -> Rewritten:
    changed = sorted(rewrite.moves.get(path, path) for path in rewrite.files)
    return Rewritten(False, changed, dict(rewrite.moves), dict(rewrite.keys), list(left_out))


def write(rewrite: Rewrite) -> None:
    """Moved files are made first and their old places cleared last. An error undoes it all."""
    before = {path: saved_bytes(path) for path in (*rewrite.moves, *rewrite.files)}
    after = {
        rewrite.moves.get(path, path): _content(rewrite, path, data)
        for path, data in before.items()
    }
    origins = {new: old for old, new in rewrite.moves.items()}
    for path in origins.keys() - before.keys():
        if os.path.lexists(path):
            raise _changed(path)
    try:
        for path in origins:
            make_folders(os.path.dirname(path))
        write_all_durably({path: after[path] for path in origins})
        for path, origin in origins.items():
            copy_access(origin, path)
        write_all_durably({path: data for path, data in after.items() if path not in origins})
        for path in rewrite.moves.keys() - after.keys():
            os.unlink(path)
        flush_all(map(os.path.dirname, rewrite.moves))
    except BaseException:
        for path in (*before, *origins):  # so an old file is back before its new one goes
            if saved_bytes(path) != before.get(path):
                restore_bytes(path, before.get(path))
        raise


def _content(rewrite: Rewrite, path: str, data: bytes | None) -> bytes:
    file = rewrite.files.get(path)
    if data is None or (file and data.removeprefix(codecs.BOM_UTF8) != file.before.encode()):
        raise _changed(path)
    if file is None:
        return data
    return file.after.encode("utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8")


def _changed(path: str) -> ReinError:
    message = f"{path} is not what it was a moment ago, so nothing was written"
    return ReinError(FILE_CHANGED, message, "save it, and try again")


def _remove_empty_folders(folder: str, kept: str) -> None:
    """It stops at the program's root at the latest, since the entry is never moved."""
    with suppress(OSError):
        while folder != kept and not os.listdir(folder):
            remove_durably(folder)
            folder = os.path.dirname(folder)


def _diff(rewrite: Rewrite, path: str, cwd: str) -> Iterator[str]:
    """In the form that `git apply` reads."""
    from difflib import unified_diff

    old, new = (os.path.relpath(each, cwd) for each in (path, rewrite.moves.get(path, path)))
    yield f"diff --git a/{old} b/{new}\n"
    if old != new:
        yield f"rename from {old}\nrename to {new}\n"
    if file := rewrite.files.get(path):
        before, after = (re.findall(r".*\n|.+", text) for text in (file.before, file.after))
        for line in unified_diff(before, after, f"a/{old}", f"b/{new}"):
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
