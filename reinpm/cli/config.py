"""`rein config`"""

import os

import click

from reinpm.cli import output
from reinpm.cli.options import example, json_option
from reinpm.system import config_edits as settings
from reinpm.system.config import config_path

_key_argument = click.argument(
    "key",
    shell_complete=lambda ctx, param, start: [k for k in settings.KEYS if k.startswith(start)],
)


@click.group(epilog=example("rein config set pnpm ~/bin/pnpm", "rein config list"))
def command() -> None:
    """Read and change your config.toml. Its comments stay.

    \b
    Settings:
      pnpm  The pnpm to run, in place of the one that rein fetches for itself.
    """


@command.command("get", epilog=example("rein config get pnpm"))
@_key_argument
def get(key: str) -> None:
    """Print a setting. Exit 1 if it is not set."""
    output.say(settings.get_setting(key))


@command.command("set", epilog=example("rein config set pnpm ~/bin/pnpm"))
@_key_argument
@click.argument("value")
def set_(key: str, value: str) -> None:
    """Change a setting."""
    output.say(f"{key} = {settings.set_setting(os.getcwd(), key, value)}")
    if os.environ.get(variable := f"REIN_{key.upper()}"):
        output.notice(f"{variable} is set, and comes before this setting")


@command.command("unset", epilog=example("rein config unset pnpm"))
@_key_argument
def unset(key: str) -> None:
    """Return a setting to its default."""
    if not settings.unset_setting(key):
        output.notice(f"`{key}` was not set")


@command.command("list", epilog=example("rein config list --json"))
@json_option
def list_(as_json: bool) -> None:
    """Print the settings that you have chosen."""
    chosen = settings.settings()
    if as_json:
        output.emit(chosen)
        return
    for key, value in chosen.items():
        output.say(f"{key} = {value}")
    if not chosen:
        output.notice(f"nothing is set in {config_path()}")
