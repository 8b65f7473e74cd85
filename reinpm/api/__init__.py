"""Every operation, declared once. The names here are the library that the manual documents."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reinpm.api.context import Context
from reinpm.base.errors import ReinError
from reinpm.base.reporter import Reporter
from reinpm.base.text import as_json

if TYPE_CHECKING:
    from reinpm.api.operations.answer import answer
    from reinpm.api.operations.back import back
    from reinpm.api.operations.check import check
    from reinpm.api.operations.install import install
    from reinpm.api.operations.list import list_programs
    from reinpm.api.operations.log import log
    from reinpm.api.operations.runs import runs
    from reinpm.api.operations.start import start
    from reinpm.api.operations.status import status
    from reinpm.api.operations.step import step
    from reinpm.api.operations.stop import stop

__all__ = [
    "Context",
    "ReinError",
    "Reporter",
    "answer",
    "as_json",
    "back",
    "check",
    "install",
    "list_programs",
    "log",
    "runs",
    "start",
    "status",
    "step",
    "stop",
]


def __getattr__(name: str) -> Any:
    """Load an operation when it is first used, so that a command loads only its own."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "list" if name == "list_programs" else name
    return getattr(import_module(f"{__name__}.operations.{module}"), name)
