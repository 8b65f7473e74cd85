"""Serve an editor, as a language server."""

import signal

import click

from reinpm.cli.options import example


@click.command(epilog=example("rein lsp"))
@click.option("--stdio", is_flag=True, help="Speak on stdio, as it does anyway.")
def command(stdio: bool) -> int:
    """Speak the Language Server Protocol on stdio. It installs, runs and writes nothing."""
    from reinpm.lsp.main import serve

    # Caught, Ctrl-C would wait for the read of stdin.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return serve()
