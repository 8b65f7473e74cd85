"""`rein install`."""

import os

import click

from reinpm.cli.changing import REPORTER, force_option, print_changes
from reinpm.cli.options import example, global_option


class _PassingFlags(click.Command):
    """Sets aside the long options that are not ours. What follows `--` is never an option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ours = {name for parameter in self.get_params(ctx) for name in parameter.opts}
        end = args.index("--") if "--" in args else len(args)
        flags = [
            arg for arg in args[:end] if arg.startswith("--") and arg.partition("=")[0] not in ours
        ]
        ctx.meta["flags"] = flags
        return super().parse_args(ctx, [a for a in args[:end] if a not in flags] + args[end:])


@click.command(
    cls=_PassingFlags,
    epilog=example(
        "rein install acme/rein-triage",
        "rein install -g @acme/release@^2 --as acme-release",
        "rein install --frozen",
    ),
)
@click.argument("sources", metavar="[SOURCE]...", nargs=-1, type=click.Path(readable=False))
@global_option
@click.option("--as", "name", metavar="NAME", help="The local name to install it under.")
@click.option("--frozen", is_flag=True, help="With no SOURCE: fail if a lock file would change.")
@force_option
@click.pass_context
def command(
    ctx: click.Context,
    sources: tuple[str, ...],
    globally: bool,
    name: str | None,
    frozen: bool,
    force: bool,
) -> None:
    """Install programs: all of them, or none if one would not run.

    SOURCE is an npm package, owner/repo on GitHub, a git or tarball URL, ./folder to link or
    file:./folder to copy. With no SOURCE, restore the scope from its lock file.

    Other options, written --flag or --flag=value, go to pnpm: --save-exact, --offline.
    """
    cwd, flags = os.getcwd(), ctx.meta["flags"]
    if sources and frozen:
        raise click.UsageError("--frozen cannot add a source; leave out one or the other")
    if name is not None and len(sources) != 1:
        raise click.UsageError("--as names one source; for several, write each as NAME@SOURCE")
    if sources:
        from reinpm.install.install import install

        changes = install(
            cwd, sources, globally=globally, name=name, force=force, flags=flags, reporter=REPORTER
        )
        print_changes(changes, "already installed")
        return
    from reinpm.install.restore import restore

    done = restore(
        cwd, globally=globally, frozen=frozen, force=force, flags=flags, reporter=REPORTER
    )
    restored = [*map(str, done.changes)] or [f"restored {scope.path}" for scope in done.scopes]
    print_changes([*restored, *(f"fetched the bindings of {folder}" for folder in done.folders)])
