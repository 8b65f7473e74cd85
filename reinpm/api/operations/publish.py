"""Release a program."""

from typing import Annotated, Literal

from reinpm.api.context import Context
from reinpm.api.declaring import About, operation
from reinpm.authoring import publish as releasing
from reinpm.authoring.destinations import NpmOptions
from reinpm.base.errors import WrongUsage


@operation("changes")
def publish(
    context: Context,
    *,
    dry_run: Annotated[bool, About("Make every check, and release nothing.")] = False,
    git: Annotated[bool, About("Make a local vX.Y.Z tag, in place of npm.")] = False,
    tag: Annotated[str | None, About("The npm tag, in place of `latest`.", "--tag TAG")] = None,
    access: Annotated[Literal["public", "restricted"] | None, About("Who may install it.")] = None,
    otp: Annotated[str | None, About("A one-time password for the registry.", "--otp CODE")] = None,
) -> releasing.Released:
    """Release the program here, at the version in its package.json.

    Its packed files must pass as if they were installed, and a breaking change needs a version
    that `^` would not take.
    """
    options = NpmOptions(tag, access, otp)
    if git and any(options):
        raise WrongUsage("`--tag`, `--access` and `--otp` are for npm, not for `--git`")
    return releasing.publish(
        context.cwd, git=git, dry_run=dry_run, options=options, reporter=context.reporter
    )
