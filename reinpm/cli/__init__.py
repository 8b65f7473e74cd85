"""The command line: a table of commands, each loaded when called, and one place for errors."""

import io
import os
import sys
from importlib import import_module

import click

from reinpm import __version__
from reinpm.base.errors import ReinError, explained, nearest
from reinpm.cli import output

# Task, then command and summary. The command `a-b` is `command` in the module `a_b`.
COMMANDS = {
    "Run programs": {
        "list": "List the programs that are visible from here",
        "show": "Print a program's manifest and source",
        "run": "Run a program, answering it step by step",
        "step": "Give the next step for the answers so far",
    },
    "Install programs": {
        "install": "Install programs, or restore a scope from its lock file",
        "uninstall": "Remove installed programs",
        "update": "Move installed programs to newer versions",
        "outdated": "List the installed programs that have newer versions",
        "diff": "Show what an update would change",
        "verify": "List local edits to installed programs",
    },
    "Find and judge programs": {
        "search": "Search npm and GitHub for programs",
        "info": "Describe a source without installing it",
        "tree": "Show the programs that a program calls",
        "why": "Show which programs need a program",
    },
    "Write programs": {
        "init": "Start a new program",
        "add": "Bind a program that this one calls",
        "remove": "Drop a binding",
        "check": "Check a program and all that it calls",
        "rules": "List the rules that `check` applies",
        "describe": "Print a function's parameters",
        "eval": "Evaluate one function, without following its hand-off",
        "graph": "Draw a program's decisions",
        "bundle": "Put a program and all that it calls in one file",
        "publish": "Release a program to npm or as a git tag",
    },
    "Serve agents": {
        "serve": "Host runs for an MCP client",
        "agent-context": "Print what an agent should know of the programs here",
        "hook": "Answer an agent's start event with that context",
        "shell": "Open a shell that is bound to a list of capabilities",
        "quest": "Repair a catalog, one program at a time",
    },
    "Set up this machine": {
        "config": "Read and change your settings",
        "doctor": "Look for problems with tools, scopes and programs",
        "completion": "Print the completion script for a shell",
    },
}
SUMMARIES = {name: summary for task in COMMANDS.values() for name, summary in task.items()}

# Exit 2 means "a question waits" for these, so wrong usage is exit 1; their errors are steps.
_STEPPING = ("step", "run", "eval")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*SUMMARIES]  # in this package, `list` may be the module of that command

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in SUMMARIES:
            module = import_module(f"{__name__}.{cmd_name.replace('-', '_')}")
            command: click.Command = module.command
            command.name, command.short_help = cmd_name, SUMMARIES[cmd_name]
            return command
        if ctx.resilient_parsing:
            return None
        guess = nearest(cmd_name, SUMMARIES)
        message = f"`{cmd_name}` is not a command" + (f"; {guess}" if guess else "")
        raise click.UsageError(message, ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, SUMMARIES))
        for task, commands in COMMANDS.items():
            with formatter.section(task):
                formatter.write_dl([(name.ljust(width), text) for name, text in commands.items()])


@click.group("rein", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="%(prog)s %(version)s")
def rein() -> None:
    """Install, check and run Rein programs: typed flows that tell an agent what to do next."""


def main() -> int:
    """Run the command in `sys.argv`, flush what it wrote, and return its exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        code = _dispatch(sys.argv[1:])
        sys.stdout.flush()
        sys.stderr.flush()
    except OSError:  # the reader has gone, or the disk is full: there is nowhere to say so
        return 1
    return code


def _dispatch(args: list[str]) -> int:
    stepping = bool(args) and args[0] in _STEPPING
    try:
        return int(rein.main(args, "rein", standalone_mode=False) or 0)
    except SystemExit as stop:
        return int(stop.code or 0)
    except click.Abort:
        error, code = ReinError("interrupted"), 130
    except click.exceptions.NoArgsIsHelpError as usage:
        usage.show()
        return 2
    except click.UsageError as usage:
        path = usage.ctx.command_path if usage.ctx else "rein"
        error, code = (
            ReinError(usage.format_message(), f"see `{path} --help`"),
            1 if stepping else 2,
        )
    except ReinError as refusal:
        error, code = refusal, 1
    except OSError as failure:
        error, code = explained(failure), 1
    except Exception as bug:  # a script still gets its one JSON document
        if os.environ.get("REIN_DEBUG"):
            raise
        hint = "please report it, with the output of the same command under REIN_DEBUG=1"
        error, code = ReinError(f"rein has met a fault of its own: {bug!r}", hint), 1
    as_json = "--json" in args or (stepping and "--stdin" in args)
    if as_json and stepping:
        from reinpm.language.steps import error_step

        output.emit(error_step(error))
    elif as_json:
        output.emit({"error": str(error)})
    else:
        output.error(error)
    return code
