"""Bind a program that this one calls."""

from reinpm.api.operations.add import add
from reinpm.authoring.adding import Bound
from reinpm.cli import output
from reinpm.cli.declared import prints


@prints(add, "rein add @acme/sign-off", "rein add acme/rein-triage --peer")
def command(bound: Bound) -> None:
    what = f"the peer @{bound.name}" if bound.peer else f"@{bound.name}"
    output.say(f"bound {what} to {bound.spec}")
