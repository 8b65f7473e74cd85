"""Print the completion script for a shell."""

import click
from click import shell_completion

from reinpm.cli.options import example

_SHELLS = {
    "bash": shell_completion.BashComplete,
    "zsh": shell_completion.ZshComplete,
    "fish": shell_completion.FishComplete,
}


@click.command(
    epilog=example(
        "rein completion bash >> ~/.bashrc",
        "rein completion zsh >> ~/.zshrc",
        "rein completion fish > ~/.config/fish/completions/rein.fish",
    )
)
@click.argument("shell", type=click.Choice(_SHELLS))
def command(shell: str) -> None:
    """Print the script with which a shell completes commands, options and program names."""
    rein = click.get_current_context().find_root().command
    print(_SHELLS[shell](rein, {}, "rein", "_REIN_COMPLETE").source())
