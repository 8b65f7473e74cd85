"""Format `.rein` files."""

from collections.abc import Sequence
from typing import Annotated

from reinpm.analysis.workspace import Workspace
from reinpm.api.context import Context
from reinpm.api.declaring import About, operation
from reinpm.authoring.rewriting.formatting import Formatted, format_paths, format_text
from reinpm.authoring.rewriting.rewrite import Rewrite
from reinpm.base.errors import WrongUsage


@operation("changes", needs=("load",))
def fmt(
    context: Context,
    paths: Annotated[
        Sequence[str],
        About("Files and folders; by default, the program or the folder here.", "PATH", "path"),
    ] = (),
    *,
    check: Annotated[bool, About("Write nothing, and name the files that would change.")] = False,
    line_length: Annotated[
        int | None, About("By default, each program's `maxLineLength`.", "--line-length N")
    ] = None,
    text: Annotated[str | None, About("Format this text, and no file.", "")] = None,
) -> Formatted:
    """Put .rein files in the one style. Comments, line ends and every step stay as they are.

    A file that does not parse is left alone, and so is one that would gain a failure.
    """
    if line_length is not None and line_length < 1:
        raise WrongUsage("`--line-length` must be a positive number")
    if text is not None:
        if paths:
            raise WrongUsage("give `-` or paths, not both")
        return format_text(text, context.cwd, line_length)

    def plan(workspace: Workspace) -> tuple[Rewrite, Formatted]:
        return format_paths(workspace, context.cwd, [*map(context.path, paths)], line_length)

    rewrite, formatted = context.read(plan)
    if check or not rewrite.files:
        return formatted._replace(written=not check)
    from reinpm.authoring.rewriting.writing import write

    write(rewrite)
    return formatted._replace(written=True)
