"""Compare a program with its update."""

from typing import Annotated

from reinpm.api.context import Context
from reinpm.api.declaring import About, operation
from reinpm.api.parameters import Globally, Latest
from reinpm.install import diff as comparing


@operation("fetches")
def diff(
    context: Context,
    name: Annotated[
        str, About("An installed program, or a binding of the one here.", "NAME", "name")
    ],
    *,
    globally: Globally = False,
    latest: Latest = False,
) -> comparing.Diff:
    """Give what an update of a program would change, and change nothing.

    First comes the interface, then the text of the program and of its dependencies.
    """
    found = comparing.diff(
        context.cwd, name, globally=globally, latest=latest, reporter=context.reporter
    )
    if found.is_held_back:
        context.reporter.notice(f"`rein diff {name} --latest` shows a newer release")
    return found
