"""Find the program that a user's word means: a visible name, a folder or a `.rein` file."""

import os

from reinpm.base.errors import ReinError, nearest
from resolver.binding import Copy
from scopes.catalog import Catalog, Program, program_at
from scopes.files import is_inside


def locate(catalog: Catalog, cwd: str, word: str) -> Program | Copy:
    """A visible name wins over a folder of that name. A bundle comes with its closure bound."""
    spelled_as_path = word.startswith((".", "/", "~"))
    if not spelled_as_path and (program := catalog.find(word)):
        return program
    path = os.path.abspath(os.path.join(cwd, os.path.expanduser(word)))
    if word and os.path.isdir(path):
        return _folder(catalog, path)
    if path.endswith(".rein") and os.path.isfile(path):
        return _file(catalog, path)
    if os.path.isfile(path):
        raise ReinError(f"`{word}` is not a .rein file", "name a program, its folder or its entry")
    if spelled_as_path or "/" in word or word.endswith(".rein"):
        raise ReinError(f"there is no folder or .rein file at {path}", "check the path")
    raise unknown_name(catalog, word)


def visible(catalog: Catalog, name: str) -> Program:
    """The visible program of a name."""
    if program := catalog.find(name):
        return program
    raise unknown_name(catalog, name)


def unknown_name(catalog: Catalog, name: str) -> ReinError:
    guess = nearest(name, (program.name for program in catalog.visible()))
    hint = "`rein list` shows the programs here, and `rein install <source>` adds one"
    return ReinError(f"no program is named `{name}`", guess or hint)


def _folder(catalog: Catalog, path: str) -> Program:
    """A folder that a scope holds is that scope's program, under the same rules."""
    real = os.path.realpath(path)
    for scope, contents in catalog.scopes.items():
        if is_inside(path, scope.path) or is_inside(real, os.path.realpath(scope.path)):
            for program in contents.programs():
                if os.path.realpath(program.path) == real:
                    return program
    return program_at(path)


def _file(catalog: Catalog, path: str) -> Program | Copy:
    from reinpm.analysis.bundles import is_bundle, open_bundle

    if is_bundle(path):
        return open_bundle(path)
    folder, file = os.path.split(path)
    program = _folder(catalog, folder)
    if file == program.manifest.entry:
        return program._replace(lone=True)
    manifest = program.manifest._replace(entry=file, description=None)
    name = program.name if program.spec is not None else file.removesuffix(".rein")
    return program._replace(name=name, manifest=manifest, lone=True, absent=False)
