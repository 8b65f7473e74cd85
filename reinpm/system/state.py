"""Keep private files in the user's state folder: whole, versioned, and one writer at a time."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import UnionType
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar, get_origin

from reinpm.base import codes
from reinpm.base.errors import ReinError, newer_format
from reinpm.base.reporter import SILENT
from reinpm.base.text import to_json
from reinpm.system.durable import make_folders, write_durably
from reinpm.system.locking import folder_lock

if TYPE_CHECKING:
    from pathlib import Path

T = TypeVar("T")


def state_path(name: str) -> str:
    """One of rein's folders of state. It is there once it has been `locked`."""
    from platformdirs import user_state_dir

    return f"{user_state_dir('rein')}/{name}"


def state_folder(name: str) -> "Path":
    from pathlib import Path

    return Path(state_path(name))


@contextmanager
def locked(folder: "Path | str") -> Iterator[None]:
    """Keep other threads and processes out of a folder, which is made private if it is new."""
    try:
        make_folders(str(folder), 0o700)
    except OSError as error:
        hint = "set XDG_STATE_HOME to a folder that you may write to"
        raise ReinError(
            codes.SYSTEM, f"cannot keep state in {folder}: {error.strerror}", hint
        ) from None
    with folder_lock(str(folder), SILENT, "save its state"):
        yield


def write_whole(path: "Path | str", data: bytes) -> None:
    """Replace a private file in a `locked` folder. It is on the disk when this returns."""
    write_durably(str(path), data, 0o600)


class Format(NamedTuple, Generic[T]):
    """A kind of JSON file. `remedy` says how to do without one that is damaged."""

    kind: str
    version: int
    parse: Callable[[dict[str, Any]], T]
    remedy: str

    def write(self, path: "Path | str", fields: Mapping[str, Any]) -> None:
        write_whole(path, f"{to_json({'version': self.version, **fields})}\n".encode())

    def read(self, path: "Path | str") -> T | None:
        """None if there is no such file."""
        try:
            with open(path, "rb") as file:
                fields = json.load(file)
            version = fields.pop("version")
            if version > self.version:
                raise newer_format(f"{path} is a {self.kind}", version, self.version)
            return self.parse(fields)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise self.damaged(path) from None

    def damaged(self, path: "Path | str") -> ReinError:
        return ReinError(codes.FILE_DAMAGED, f"the {self.kind} in {path} is damaged", self.remedy)


def restored(kind: type[T], fields: Mapping[str, Any]) -> T:
    """A named tuple from its JSON fields. Raises `TypeError` unless each has its declared type."""
    for name, declared in kind.__annotations__.items():
        plain: Any = declared if type(declared) is UnionType else get_origin(declared) or declared
        if not isinstance(fields[name], plain):
            raise TypeError(name)
    return kind(**fields)
