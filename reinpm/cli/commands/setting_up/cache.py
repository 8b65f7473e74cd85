"""Show or empty the cache of git sources."""

import click

from reinpm.api.operations.cache_clean import Cleaned, cache_clean
from reinpm.api.operations.cache_dir import CacheFolder, cache_dir
from reinpm.cli import output
from reinpm.cli.declared import prints
from reinpm.cli.options import example


@prints(cache_dir, "rein cache dir")
def _dir(folder: CacheFolder) -> None:
    output.say(folder.path)


@prints(cache_clean, "rein cache clean")
def _clean(cleaned: Cleaned) -> None:
    output.say(f"removed {cleaned.bytes / 1e6:.1f} MB from {cleaned.path}")


command = click.Group(
    commands={"dir": _dir, "clean": _clean},
    help="Show or empty the cache of commits that have been fetched from git.",
    epilog=example("rein cache dir", "rein cache clean"),
)
