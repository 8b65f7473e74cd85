"""`rein diff`"""

import os

import click

from reinpm.base.text import one_line
from reinpm.cli import output
from reinpm.cli.changing import REPORTER
from reinpm.cli.options import complete_name, example, global_option, json_option
from reinpm.install.changes import Change
from reinpm.install.diff import Diff, diff

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command(epilog=example("rein diff release", "rein diff release --latest"))
@click.argument("name", shell_complete=complete_name)
@global_option
@click.option("--latest", is_flag=True, help="Compare with what `update --latest` would bring.")
@json_option
def command(name: str, globally: bool, latest: bool, as_json: bool) -> None:
    """Show what `rein update NAME` would change, and change nothing.

    First comes the interface, then the text of the program and of its dependencies.
    """
    found = diff(os.getcwd(), name, globally=globally, latest=latest, reporter=REPORTER)
    output.progress("")
    if as_json:
        output.emit(found.to_json())
    elif found.files or found.old != found.new:
        _print(found)
    else:
        output.say(f"an update would not change `{name}`")
        if found.ranged and not latest:
            output.notice(f"`rein diff {name} --latest` looks past its range")


def _print(found: Diff) -> None:
    print(output.styled(one_line(str(Change(found.name, found.old, found.new))), bold=True))
    output.say("\ninterface:" if found.interface else "\ninterface: no change")
    rows = [("  breaking" if c.breaking else "  compatible", c.text) for c in found.interface]
    output.table(rows, wrap=True)
    for program, file, change, note, lines in found.files:
        title = f"{program}: {file} ({', '.join(filter(None, (change, note)))})"
        print("\n" + output.styled(one_line(title), bold=True))
        for line in lines:
            print(output.styled(line, fg=_COLOURS.get(line[0])))
