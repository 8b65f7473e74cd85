"""Local edits to installed packages: find them, carry them into a stage, or save them."""

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from reinpm.base import codes
from reinpm.base.errors import ReinError, listed
from reinpm.base.reporter import Reporter
from reinpm.install.packages import Route
from reinpm.system.files import mirror, remove_tree
from scopes.files import is_inside
from scopes.receipt import Files

Kind = Literal["changed", "added", "missing"]

_MOST_SHOWN = 10


class Edits(NamedTuple):
    """How one installed package differs from what was fetched."""

    folder: str  # absolute
    routes: Sequence[Route]
    files: Mapping[str, Kind]

    @property
    def name(self) -> str:
        """`release`, or for a dependency of it, `release > changelog`."""
        return " > ".join(self.routes[0])

    @property
    def names(self) -> list[str]:
        """As `name`, but each alias of a program, since those of one version share a folder."""
        return [route[0] for route in self.routes if len(route) == 1] or [self.name]

    @property
    def written(self) -> list[str]:
        """The files that hold a person's work, as a missing one does not."""
        return [path for path, kind in self.files.items() if kind != "missing"]


def differences(fetched: Files, present: Files) -> dict[str, Kind]:
    """The files that are not as they were fetched."""
    return {
        path: "added" if path not in fetched else "changed" if path in present else "missing"
        for path in sorted({*fetched, *present})
        if fetched.get(path) != present.get(path)
    }


def carry(edits: Edits, paths: Iterable[str], target: str) -> None:
    """Make some files of a staged package what they are in the edited one."""
    root = os.path.realpath(target)
    for path in paths:
        parent = os.path.dirname(f"{root}/{path}")
        # Where a folder has become a link or a file, carrying that one entry is enough.
        if edits.files[path] == "missing":
            if is_inside(os.path.realpath(parent), root):
                remove_tree(f"{root}/{path}")
            continue
        _make_folders(root, os.path.dirname(path))
        remove_tree(f"{root}/{path}")
        mirror(f"{edits.folder}/{path}", f"{root}/{path}")


def save(folder: str, name: str, reporter: Reporter) -> None:
    """Copy an edited folder to a new place outside every scope, and say where."""
    import tempfile
    import time

    from platformdirs import user_state_dir

    saved = f"{user_state_dir('rein')}/saved"
    os.makedirs(saved, exist_ok=True)
    stem = name.replace(" > ", "-").replace("/", "-")[:100]
    place = tempfile.mkdtemp(prefix=f"{stem}-{time.strftime('%Y%m%d-%H%M%S')}-", dir=saved)
    try:
        shutil.copytree(folder, place, symlinks=True, dirs_exist_ok=True, ignore=_special_files)
    except OSError as error:
        remove_tree(place)
        cause = error.args[0][0][2] if isinstance(error, shutil.Error) else error
        raise ReinError(
            codes.SYSTEM,
            f"cannot save the edits to `{name}` in {saved}: {cause}",
            "make room there, or set XDG_STATE_HOME to another folder",
        ) from None
    reporter.notice(f"saved the edited `{name}` in {place}")


def refusal(endangered: Sequence[Edits]) -> ReinError:
    """The error for a change that would replace or remove edited packages."""
    lines = [f"  {e.files[path]:8}{e.name}: {path}" for e in endangered for path in e.written]
    if len(lines) > _MOST_SHOWN:
        lines[_MOST_SHOWN:] = [
            f"  and {len(lines) - _MOST_SHOWN:,} more, which `rein verify` lists"
        ]
    names = listed(name for edits in endangered for name in edits.names)
    return ReinError(
        codes.WOULD_LOSE_EDITS,
        "\n".join([f"this would destroy local edits to {names}", *lines]),
        "add --force to save a copy of the edited files and go ahead",
    )


def _make_folders(root: str, path: str) -> None:
    for name in filter(None, path.split("/")):
        root += f"/{name}"
        if os.path.islink(root) or not os.path.isdir(root):
            remove_tree(root)
            os.mkdir(root)


def _special_files(folder: str, names: list[str]) -> list[str]:
    kinds = (os.path.islink, os.path.isfile, os.path.isdir)
    return [name for name in names if not any(kind(f"{folder}/{name}") for kind in kinds)]
