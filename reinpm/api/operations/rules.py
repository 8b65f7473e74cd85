"""List the rules."""

from reinpm.analysis.audit import all_rules
from reinpm.api.context import Context
from reinpm.api.declaring import operation
from resolver.findings import Rule


@operation("reads")
def rules(context: Context) -> list[Rule]:
    """List every rule, with its level. One `fail` stops a run; a `review` does not."""
    return all_rules()
