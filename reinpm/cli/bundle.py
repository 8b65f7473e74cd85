"""`rein bundle`"""

import os

import click

from reinpm.api.operations.bundle import bundle, check_destination
from reinpm.base.errors import ReinError, counted, listed
from reinpm.cli import output
from reinpm.cli.options import chosen, example, json_option, program_argument, with_catalog
from reinpm.system.saving import save_bytes


@click.command(epilog=example("rein bundle release -o release.rein", "rein run release.rein"))
@program_argument
@click.option("-o", "--output", "file", required=True, metavar="FILE.rein", help="Write this file.")
@json_option
def command(program: str | None, file: str, as_json: bool) -> None:
    """Write PROGRAM and all that it calls as one readable file, which runs with nothing installed.

    Only .rein files go in; any others, such as scripts, are named.
    """
    file = os.path.expanduser(file)
    check_destination(file)
    bundled = with_catalog(lambda catalog: bundle(catalog, chosen(catalog, program)))
    try:
        save_bytes(file, bundled.data)
    except OSError as error:
        raise ReinError(f"cannot write {file}: {error.strerror}", "choose another place") from None
    if bundled.left_out:
        output.notice(f"a bundle cannot carry these files: {listed(bundled.left_out)}")
    if as_json:
        output.emit({"file": file, "programs": bundled.programs, "left_out": bundled.left_out})
    else:
        output.say(f"bundled {counted(bundled.programs, 'program')} into {file}")
