"""Check a program and all that it calls."""

from reinpm.analysis.checking import Report
from reinpm.api.operations.check import check
from reinpm.cli.declared import prints
from reinpm.cli.reports import print_report


@prints(
    check, "rein check", "rein check --all --strict", exit_code=lambda report: not report.passed
)
def command(report: Report) -> None:
    """With no PROGRAM, it is the one here. The exit code is 1 if it does not pass."""
    print_report(report)
