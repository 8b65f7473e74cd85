"""`rein completion`"""

import click
from click import shell_completion

from reinpm.cli import rein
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
    print(_SHELLS[shell](rein, {}, "rein", "_REIN_COMPLETE").source())
