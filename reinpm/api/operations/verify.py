"""List local edits."""

from reinpm.api.context import Context
from reinpm.api.declaring import operation
from reinpm.api.parameters import Globally
from reinpm.install import verify as verifying


# In a scope that plain pnpm made, it has to fetch what it compares with.
@operation("fetches")
def verify(context: Context, *, globally: Globally = False) -> list[verifying.Difference]:
    """List the files of installed programs that were changed, added or lost."""
    found = verifying.verify(context.cwd, globally=globally, reporter=context.reporter)
    if any(each.change in ("missing", "drifted") for each in found):
        command = "rein install -g" if globally else "rein install"
        context.reporter.notice(f"`{command}` mends what is missing or has drifted")
    return found
