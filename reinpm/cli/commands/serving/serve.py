"""Host runs for an MCP client."""

import signal
from contextlib import suppress

import click

from reinpm.api.context import Context
from reinpm.base.errors import ReinError
from reinpm.cli.capabilities import session_options
from reinpm.cli.options import example


@click.command(epilog=example("rein serve --mcp", "rein serve --mcp --allow search,install"))
@click.option("--mcp", is_flag=True, help="Speak the Model Context Protocol on stdio.")
@session_options
def command(mcp: bool, context: Context) -> None:
    """Host runs for an MCP client. A run is saved at each step, and outlives its host."""
    if not mcp:
        raise click.UsageError("say how to serve: `rein serve --mcp`")
    import anyio

    from reinpm.mcp.host import serve
    from reinpm.mcp.tools import Toolbox
    from reinpm.runs.saved import runs_around

    # The tools that keep nothing work without a state folder.
    with suppress(ReinError):
        runs_around(context.cwd).sweep()
    # Caught, Ctrl-C would wait for the SDK's read of stdin. All that a host does survives a kill.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    anyio.run(serve, Toolbox(context))
