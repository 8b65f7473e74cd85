"""`rein init`"""

import os

import click

from reinpm.authoring.init import init
from reinpm.cli import output
from reinpm.cli.options import example, json_option


@click.command(epilog=example("rein init release-notes", "rein init sign-off --scope acme"))
@click.argument("name")
@click.option("--scope", metavar="OWNER", help="Name the package @OWNER/NAME.")
@click.option("--description", metavar="TEXT", help="Say what it does, for `list` and `search`.")
@json_option
def command(name: str, scope: str | None, description: str | None, as_json: bool) -> None:
    """Make the folder NAME, with a program that passes and a package.json ready to share.

    NAME is one to three kebab-case words, the object first, as in `pr-handling`. Outside a git
    repository, the folder becomes one.
    """
    started = init(os.getcwd(), name, scope, description)
    if as_json:
        output.emit(started._asdict())
        return
    where = "a new git repository" if started.repository == started.path else "this repository"
    output.say(f"started {started.package} in {where}")
    output.say("\n".join(f"  {name}/{file}" for file in started.files))
    output.say(f"next: cd {name}, edit main.rein, and run `rein check`")
