"""Look at every file of a package as it arrives: a step reads only those that it runs."""

from collections.abc import Iterable

from reinpm.base import codes
from reinpm.base.errors import ReinError


def refuse_hidden_text(root: str, shown: str, files: Iterable[str]) -> None:
    """Refuse a package that ships text which an agent would read and a reviewer would not see."""
    from reinpm.analysis.hidden_files import hidden_in_files
    from reinpm.analysis.refusal import describe_failures

    if found := list(hidden_in_files(shown, root, files)):
        message = f"`{shown}` ships hidden text\n\n{describe_failures(found)}\n"
        raise ReinError(codes.REFUSED, message, "ask its author to take it out")
