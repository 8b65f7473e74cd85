"""`rein check`"""

import click

from reinpm.analysis.checking import check
from reinpm.cli import output
from reinpm.cli.options import chosen, example, json_option, program_argument, with_catalog
from reinpm.cli.reports import print_report


@click.command(epilog=example("rein check", "rein check --all --strict"))
@program_argument
@click.option("--all", "everything", is_flag=True, help="Check every visible program.")
@click.option("--strict", is_flag=True, help="Exit 1 on REVIEW too.")
@json_option
def command(program: str | None, everything: bool, strict: bool, as_json: bool) -> int:
    """Apply every rule to PROGRAM (by default, the one here) and to all that it calls.

    The verdict is PASS, REVIEW or FAIL. Only FAIL stops a run, and exits 1.
    """
    if everything and program is not None:
        raise click.UsageError("give PROGRAM or `--all`, not both")
    report = with_catalog(
        lambda catalog: check(
            catalog, catalog.visible() if everything else [chosen(catalog, program)]
        )
    )
    if as_json:
        output.emit(report.to_json())
    else:
        print_report(report)
    return int(report.verdict == "FAIL" or (strict and report.verdict == "REVIEW"))
