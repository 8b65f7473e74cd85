"""`rein describe`"""

import click

from reinpm.analysis.inspecting import inspect
from reinpm.cli import output
from reinpm.cli.options import chosen, example, root_options, with_catalog
from reinpm.language.inspection import signature


@click.command(epilog=example("rein describe ci/fix", "rein describe --flow release"))
@click.argument("function", metavar="[FN]", required=False)
@root_options
@click.option("--json", is_flag=True, expose_value=False, help="Print errors as JSON too.")
def command(function: str | None, root: str | None, flow: str | None) -> None:
    """Print the description and parameters of the function FN (by default, the entry) as JSON."""
    unit = with_catalog(lambda c: inspect(c, chosen(c, None, root, flow), function))
    output.emit(signature(unit))
