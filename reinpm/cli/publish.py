"""`rein publish`"""

import os

import click

from reinpm.authoring.destinations import NpmOptions
from reinpm.authoring.publish import Released, publish
from reinpm.base.text import one_line
from reinpm.cli import output
from reinpm.cli.changing import REPORTER
from reinpm.cli.options import example, json_option


@click.command(epilog=example("rein publish --dry-run", "rein publish --git"))
@click.option("--dry-run", is_flag=True, help="Make every check, and release nothing.")
@click.option("--git", is_flag=True, help="Make a local vX.Y.Z tag, in place of npm.")
@click.option("--tag", metavar="TAG", help="The npm tag, in place of `latest`.")
@click.option("--access", type=click.Choice(["public", "restricted"]), help="Who may install it.")
@click.option("--otp", metavar="CODE", help="A one-time password for the registry.")
@json_option
def command(
    dry_run: bool, git: bool, tag: str | None, access: str | None, otp: str | None, as_json: bool
) -> None:
    """Release the program here, at the version in its package.json.

    Its packed files must pass as if they were installed, and a breaking change needs a version
    that `^` would not take.
    """
    options = NpmOptions(tag, access, otp)
    if git and any(options):
        raise click.UsageError("`--tag`, `--access` and `--otp` are for npm, not for `--git`")
    released = publish(os.getcwd(), git=git, dry_run=dry_run, options=options, reporter=REPORTER)
    output.progress("")
    if as_json:
        output.emit(released.to_json())
        return
    lines = [_headline(released), *(f"  {file}" for file in released.files)]
    if released.changes:
        lines += ["interface:", *(f"  {change.text}" for change in released.changes)]
    if released.push and not dry_run:
        lines.append(f"share it with: {released.push}")
    for line in lines:
        output.say(one_line(line))


def _headline(released: Released) -> str:
    release = f"{released.name} {released.version}"
    if released.registry is None:
        return f"{'would tag' if released.dry_run else 'tagged'} {release} as {released.tag}"
    verb = "would publish" if released.dry_run else "published"
    return f"{verb} {release} to {released.registry} as {released.tag}"
