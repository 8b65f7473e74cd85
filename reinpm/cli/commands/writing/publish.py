"""Release a program to npm or as a git tag."""

from reinpm.api.operations.publish import publish
from reinpm.authoring.publish import Released
from reinpm.base.text import one_line
from reinpm.cli import output
from reinpm.cli.declared import prints


@prints(publish, "rein publish --dry-run", "rein publish --git")
def command(released: Released) -> None:
    lines = [_headline(released), *(f"  {file}" for file in released.files)]
    if released.changes:
        lines += ["interface:", *(f"  {change.text}" for change in released.changes)]
    if released.push and not released.dry_run:
        lines.append(f"share it with: {released.push}")
    for line in lines:
        output.say(one_line(line))


def _headline(released: Released) -> str:
    release = f"{released.name} {released.version}"
    if released.registry is None:
        return f"{'would tag' if released.dry_run else 'tagged'} {release} as {released.tag}"
    verb = "would publish" if released.dry_run else "published"
    return f"{verb} {release} to {released.registry} as {released.tag}"
