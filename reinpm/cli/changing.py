"""What the commands that change a scope share: their reporter, `--force`, and their result."""

from collections.abc import Sequence

import click

from reinpm.base.reporter import Reporter
from reinpm.cli import output

REPORTER = Reporter(output.progress, output.notice)

force_option = click.option(
    "--force",
    is_flag=True,
    help="Go ahead though it breaks another program or replaces edits, which are saved first.",
)


def print_changes(lines: Sequence[object], otherwise: str = "already up to date") -> None:
    """Print each change on a line, or that there was none."""
    output.progress("")
    for line in lines or [otherwise]:
        output.say(str(line))
