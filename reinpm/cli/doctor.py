"""`rein doctor`"""

import os

import click

from reinpm.api.operations.doctor import doctor
from reinpm.cli import output
from reinpm.cli.changing import REPORTER
from reinpm.cli.options import example, json_option


@click.command(epilog=example("rein doctor"))
@json_option
def command(as_json: bool) -> int:
    """Check your settings, pnpm, git, the scopes in force here, and their programs.

    Each problem comes with its fix. An error makes the exit code 1; a warning does not.
    """
    seen = doctor(os.getcwd(), REPORTER)
    output.progress("")
    if as_json:
        output.emit([each._asdict() for each in seen])
    else:
        rows = []
        for subject, status, message, fix in seen:
            rows += [(status, subject, message), *[("", "", f"fix: {fix}")] * bool(fix)]
        output.table(rows, wrap=True)
    return int(any(each.status == "error" for each in seen))
