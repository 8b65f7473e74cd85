"""Bind a program."""

from typing import Annotated

from reinpm.api.context import Context
from reinpm.api.declaring import About, operation
from reinpm.authoring import adding


@operation("changes")
def add(
    context: Context,
    source: Annotated[str, About("A source, as `install` takes it.", "SOURCE")],
    *,
    name: Annotated[str | None, About("The local name that calls will use.", "--as NAME")] = None,
    peer: Annotated[bool, About("Users install it themselves, and choose its version.")] = False,
) -> adding.Bound:
    """Bind a source in the package.json of the program here, and fetch it."""
    return adding.add(context.cwd, source, name=name, peer=peer, reporter=context.reporter)
