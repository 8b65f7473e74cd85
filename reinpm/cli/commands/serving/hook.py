"""Answer an agent's start event with the programs here."""

import sys

import click

from reinpm.base import codes
from reinpm.base.errors import ReinError
from reinpm.cli import hooks, output
from reinpm.cli.options import example, is_placed


# Wrong usage is exit 2, with which a hook blocks its agent, so click must let everything through.
@click.command(
    epilog=example("""echo '{"hook_event_name":"SessionStart"}' | rein hook"""),
    context_settings={"ignore_unknown_options": True, "allow_extra_args": True},
)
@click.option(
    "--caller",
    metavar="NAME",
    is_flag=False,
    flag_value="",
    default="claude",
    shell_complete=lambda ctx, param, start: [n for n in hooks.CALLERS if n.startswith(start)],
    help="The agent: claude (the default), codex, gemini, cursor or copilot.",
)
@click.pass_context
def command(ctx: click.Context, caller: str) -> None:
    """Read an agent's event on stdin, and answer its start event with `rein agent-context`.

    For any other event, and for any error, it prints nothing to stdout. It always exits 0.
    """
    try:
        if ctx.args:
            raise ReinError(
                codes.USAGE, f"`rein hook` does not take `{ctx.args[0]}`", "see `rein hook --help`"
            )
        if reply := hooks.answer(caller, sys.stdin.buffer.read(), "." if is_placed() else None):
            output.emit(reply)
    except ReinError as error:
        output.error(error)
    except Exception as error:
        hint = "send the agent's event on stdin: a JSON object with `hook_event_name`"
        output.error(ReinError(codes.USAGE, f"the event cannot be answered: {error}", hint))
