"""Look at a source as it would be installed, in a folder that is thrown away."""

from collections.abc import Iterator
from contextlib import contextmanager

from reinpm.install.layout import links_in, routes_in, slot_of
from reinpm.install.packages import admit_package
from reinpm.install.scratch import fetched
from reinpm.install.workroom import scratch_folder
from reinpm.pnpm.driver import Pnpm
from reinpm.registry.sources import SourceRequest, name_for
from scopes.catalog import Program


@contextmanager
def preview(request: SourceRequest, pnpm: Pnpm) -> Iterator[Program]:
    """The program of a source, with its dependencies. It is `absent` if it has no entry."""
    with scratch_folder() as nowhere, fetched([request], pnpm, nowhere) as (program,):
        name = request.name or name_for(request, program.manifest)
        for folder, (route, *_) in routes_in(links_in(program.base, [program.name])).items():
            path, slot = f"{program.base}/{folder}", slot_of(folder)
            is_local, is_commit = "@file+" in slot, "@git+" in slot
            admit_package(path, (name, *route[1:]), is_local=is_local, is_commit=is_commit)
        yield program._replace(name=name)
