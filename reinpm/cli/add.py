"""`rein add`"""

import os

import click

from reinpm.authoring.adding import add
from reinpm.cli import output
from reinpm.cli.changing import REPORTER
from reinpm.cli.options import example, json_option


@click.command(epilog=example("rein add @acme/sign-off", "rein add acme/rein-triage --peer"))
@click.argument("source")
@click.option("--as", "name", metavar="NAME", help="The local name that calls will use.")
@click.option("--peer", is_flag=True, help="Users install it themselves, and choose its version.")
@json_option
def command(source: str, name: str | None, peer: bool, as_json: bool) -> None:
    """Bind SOURCE in the package.json of the program here, and fetch it."""
    bound = add(os.getcwd(), source, name=name, peer=peer, reporter=REPORTER)
    output.progress("")
    if as_json:
        output.emit(bound._asdict())
    else:
        output.say(f"bound {'the peer ' * peer}@{bound.name} to {bound.spec}")
