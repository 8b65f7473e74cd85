"""Bind a program."""

from typing import Annotated

from reinpm.api.changes import Pick
from reinpm.api.context import Context
from reinpm.api.declaring import About, operation
from reinpm.authoring import adding


@operation("changes")
def add(
    context: Context,
    source: Annotated[str, About("A source, as `install` takes it.", "SOURCE")],
    *,
    name: Annotated[str | None, About("The local name that calls will use.", "--as NAME")] = None,
    pick: Pick = (),
    peer: Annotated[bool, About("Users install it themselves, and choose its version.")] = False,
) -> adding.Bound | adding.Bindings:
    """Bind a source in the package.json of the program here, and fetch it.

    With a pick, the result is a list of `bindings`.
    """
    reporter = context.reporter
    bound = adding.add(context.cwd, source, name=name, pick=pick, peer=peer, reporter=reporter)
    return adding.Bindings(bound) if pick else bound[0]
