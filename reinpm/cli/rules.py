"""`rein rules`"""

import click

from reinpm.analysis.audit import all_rules
from reinpm.cli import output
from reinpm.cli.options import example, json_option


@click.command(epilog=example("rein rules --json"))
@json_option
def command(as_json: bool) -> None:
    """List every rule, with its level. One `fail` stops a run; a `review` does not."""
    if as_json:
        output.emit([rule._asdict() for rule in all_rules()])
    else:
        output.table(((rule.id, rule.level, rule.description) for rule in all_rules()), wrap=True)
