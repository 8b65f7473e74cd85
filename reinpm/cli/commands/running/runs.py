"""List this project's runs."""

from reinpm.api.operations.runs import runs
from reinpm.cli import output
from reinpm.cli.declared import prints
from reinpm.runs.journal import RunRow, UnreadableRun


@prints(runs, "rein runs", "rein runs --all", "rein runs --clear")
def command(rows: list[RunRow | UnreadableRun]) -> None:
    output.table(
        (row.run, row.name, output.local_time(row.started), row.state, row.key or "")
        for row in rows
        if isinstance(row, RunRow)
    )
    for row in rows:
        if isinstance(row, UnreadableRun):
            output.notice(f"{row.run}: {row.error}")
