"""List the installed programs that have newer versions."""

from reinpm.api.operations.outdated import outdated
from reinpm.cli import output
from reinpm.cli.declared import prints
from reinpm.install.outdated import Behind, Survey


@prints(
    outdated,
    "rein outdated",
    "rein outdated -g --json",
    exit_code=lambda survey: bool(survey.failures),
)
def command(survey: Survey) -> None:
    """The exit code is 1 only if a source could not be asked."""
    if survey.rows:
        output.table([("name", "current", "wanted", "latest"), *map(_cells, survey.rows)])
    else:
        output.say("all up to date")


def _cells(row: Behind) -> tuple[str, ...]:
    def shown(release: str | None) -> str:
        if release is None or row.source.startswith("npm:"):
            return release or "none"
        return f"{release[:7]} {row.tags.get(release, '')}".rstrip()

    return row.name, *map(shown, (row.current, row.wanted, row.latest))
