"""Empty the cache of git sources."""

from typing import NamedTuple

from reinpm.api.context import Context
from reinpm.api.declaring import operation
from reinpm.pnpm.clones import cache


class Cleaned(NamedTuple):
    path: str
    bytes: int


@operation("changes")
def cache_clean(context: Context) -> Cleaned:
    """Remove the commits that have been fetched from git. No installed program needs them."""
    return Cleaned(cache.cache_folder(), cache.clean())
