"""Look for problems with tools, scopes and programs."""

from reinpm.api.operations.doctor import Observation, doctor
from reinpm.cli import output
from reinpm.cli.declared import prints


@prints(doctor, "rein doctor", exit_code=lambda seen: any(each.status == "error" for each in seen))
def command(seen: list[Observation]) -> None:
    """An error makes the exit code 1; a warning does not."""
    rows: list[tuple[str, str, str]] = []
    for subject, status, message, fix in seen:
        rows.append((status, subject, message))
        if fix:
            rows.append(("", "", f"fix: {fix}"))
    output.table(rows, wrap=True)
