"""List the rules that `check` applies."""

from reinpm.api.operations.rules import rules
from reinpm.cli import output
from reinpm.cli.declared import prints
from resolver.findings import Rule


@prints(rules, "rein rules --json")
def command(found: list[Rule]) -> None:
    output.table(((rule.id, rule.level, rule.description) for rule in found), wrap=True)
