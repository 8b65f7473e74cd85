"""Look at a source as it would be installed, in a folder that is thrown away."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from reinpm.install.packages import admit_package, links_in, routes_in
from reinpm.install.scratch import fetched
from reinpm.pnpm.driver import Pnpm
from reinpm.registry.sources import SourceRequest, name_for
from scopes.catalog import Program


@contextmanager
def preview(request: SourceRequest, pnpm: Pnpm) -> Iterator[Program]:
    """The program of a source, with its dependencies. It is `absent` if it has no entry."""
    with (
        tempfile.TemporaryDirectory(prefix="preview-", dir=os.path.realpath(_room())) as scope,
        fetched([request], pnpm, f"{scope}/npm") as (program,),
    ):
        name = request.name or name_for(request, program.manifest)
        for folder, (route, *_) in routes_in(links_in(program.base, [program.name])).items():
            admit_package(program.base, folder, (name, *route[1:]))
        yield program._replace(name=name)


def _room() -> str:
    """The cache if it can be written: on another file system, pnpm might start a second store."""
    from platformdirs import user_cache_dir

    cache = user_cache_dir("rein")
    with suppress(OSError):
        os.makedirs(cache, exist_ok=True)
    return cache if os.access(cache, os.W_OK) else tempfile.gettempdir()
