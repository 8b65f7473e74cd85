"""What `rein skills` wrote in one folder, so that it touches nothing else, and git ignores it."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from reinpm.base import codes
from reinpm.base.errors import ReinError, newer_format
from reinpm.system.durable import make_folders, remove_durably, write_durably
from reinpm.system.saving import save_bytes, saved_bytes
from scopes.files import Unreadable, read_object
from scopes.locations import repository_root
from scopes.manifest import is_safe_name
from scopes.skill import OFFERED_RECORD

FORMAT_VERSION = 1

_BEGIN, _END = b"# Kept by `rein skills`", b"# End of what `rein skills` keeps\n"


class Written(NamedTuple):
    scope: str  # from the folder: several scopes may share one
    kind: str
    marks: list[str]  # two while it is being replaced


def read_record(folder: str) -> dict[str, Written]:
    path = f"{folder}/{OFFERED_RECORD}"
    try:
        document = read_object(path) or {"version": FORMAT_VERSION, "entries": {}}
        if document["version"] > FORMAT_VERSION:
            raise newer_format(f"{path} is a record", document["version"], FORMAT_VERSION)
        return {
            name: Written(str(fields["scope"]), str(fields["kind"]), list(fields["marks"]))
            for name, fields in document["entries"].items()
            if is_safe_name(name) and "/" not in name  # a repository can commit a record
        }
    except (Unreadable, LookupError, TypeError, AttributeError):
        hint = "delete it, with the links and folders that `rein skills` put beside it"
        raise ReinError(codes.FILE_DAMAGED, f"the record {path} is damaged", hint) from None


def write_record(folder: str, record: Mapping[str, Written]) -> None:
    path = f"{folder}/{OFFERED_RECORD}"
    if record:
        entries = {name: record[name]._asdict() for name in sorted(record)}
        document = {"version": FORMAT_VERSION, "entries": entries}
        write_durably(path, json.dumps(document).encode() + b"\n")
    else:
        remove_durably(path)
    _ignore(folder, [OFFERED_RECORD, *sorted(record)] if record else [])


def _ignore(folder: str, names: list[str]) -> None:
    """Have git ignore these names. Where the user keeps a .gitignore, it stays as it is."""
    own = f"{folder}/.gitignore"
    is_ours = not os.path.islink(own) and _BEGIN in (saved_bytes(own) or b"")
    if is_ours or not os.path.lexists(own):
        _keep_block(own, "", [".gitignore", *names] if names else [])
    elif root := repository_root(folder):
        git = _git_folder(root)
        make_folders(f"{git}/info")
        _keep_block(f"{git}/info/exclude", f"{os.path.relpath(folder, root)}/", names)


def _keep_block(path: str, prefix: str, names: Iterable[str]) -> None:
    """Rewrite the marked lines of an ignore file, and no others."""
    begin = _BEGIN + os.fsencode(f" in /{prefix}\n")
    old = saved_bytes(path) or b""
    before, _, rest = old.partition(begin)
    _, end, after = rest.partition(_END)
    patterns = (re.sub(r"[\\*?\[ ]", r"\\\g<0>", f"/{prefix}{name}") for name in names)
    lines = os.fsencode("".join(f"{pattern}\n" for pattern in patterns))
    new = (begin + lines + _END if lines else b"") + before + (after if end else rest)
    if not new:
        remove_durably(path)
    elif new != old:
        save_bytes(path, new)


def _git_folder(root: str) -> str:
    """The folder that all the worktrees of a repository share."""
    from reinpm.system.git import run_git

    return os.path.join(root, run_git(root, "rev-parse", "--git-common-dir"))
