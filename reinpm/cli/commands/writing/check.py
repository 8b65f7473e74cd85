"""Check a program and all that it calls, and fix what can be fixed."""

import sys

from reinpm.analysis.checking import Report
from reinpm.api.operations.check import check
from reinpm.base.errors import counted
from reinpm.cli import output
from reinpm.cli.declared import Call, drives
from reinpm.cli.reports import print_report


@drives(check, "rein check", "rein check --fix", "rein check --all --strict")
def command(call: Call[Report], as_json: bool) -> int:
    """With no PROGRAM, it is the one here. Fetched programs are never fixed.

    The exit code is 1 if it does not pass, or if --diff has anything to show.
    """
    report = call(edits=as_json or sys.stdout.isatty())
    diff = report.fixed.diff if report.fixed else None
    if as_json:
        output.emit(report)
    elif report.fixed:
        from reinpm.cli.rewrites import print_rewritten

        print_rewritten(report.fixed, "fixed")
    if not as_json and diff is None:
        print_report(report)
        _offer_fixes(report)
    return int(bool(diff) or not report.passed)


def _offer_fixes(report: Report) -> None:
    safeties = [finding.edits[0]["safe"] for finding in report.findings if finding.edits]
    if any(safeties):
        output.say(f"`--fix` mends {counted(sum(safeties), 'finding')}")
    if not all(safeties):
        mended = counted(len(safeties), "finding")
        output.say(f"`--fix --unsafe` mends {mended}, and may change keys and texts")
