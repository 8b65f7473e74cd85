"""`rein remove`"""

import os

import click

from reinpm.authoring.adding import remove
from reinpm.cli.changing import REPORTER, print_changes
from reinpm.cli.options import example
from scopes.manifest import read_manifest


def _complete_binding(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
    manifest = read_manifest(os.getcwd())
    names = {*manifest.dependencies, *manifest.dev_dependencies, *manifest.peers}
    return sorted(name for name in names if name.startswith(start))


@click.command(epilog=example("rein remove sign-off"))
@click.argument(
    "names", metavar="NAME...", nargs=-1, required=True, shell_complete=_complete_binding
)
def command(names: tuple[str, ...]) -> None:
    """Drop the binding NAME from the package.json of the program here, and its fetched copy."""
    distinct = list(dict.fromkeys(names))
    remove(os.getcwd(), distinct, REPORTER)
    print_changes([f"removed @{name}" for name in distinct])
