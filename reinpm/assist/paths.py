"""List what a reference or an import in a file could name."""

import glob
from posixpath import relpath

from reinpm.assist.source_files import SourceFile
from reinpm.language.tokens import is_name
from reinpm.language.tree import SCHEMA_SUFFIX
from resolver.closure import entry_of


def own(source: SourceFile, suffix: str = "") -> list[str]:
    """The paths from this file to the program's functions, or to its types of a suffix."""
    folder, this = source.folder, source.file.name
    names = _names(source, ".json" if suffix == SCHEMA_SUFFIX else ".rein")
    names = [n for n in names if n != this and (n.endswith(suffix) if suffix else "." not in n)]
    # What lies in the folder of its own name is what a function is most likely to call.
    names.sort(key=lambda name: (not name.startswith(f"{this}/"), not name.startswith(folder)))
    ways: dict[str, str] = {}
    found = []
    for name in names:
        there, _, leaf = name.rpartition("/")
        if there not in ways:
            way = relpath(f"/{there}", f"/{folder}")
            ways[there] = way if way.startswith(".") else f"./{way}"
        found.append(f"{ways[there]}/{leaf}")
    return found


def _names(source: SourceFile, extension: str) -> list[str]:
    """The paths of the program's files of one kind, less the extension."""
    copy, parses = source.file.copy, source.live.parses
    if copy.program.lone:
        # Its folder may be a whole home, so only that and the folder of its name are listed.
        patterns = (f"*{extension}", f"{glob.escape(source.file.name)}/*{extension}")
        files = sorted(file for each in patterns for file in glob.glob(each, root_dir=copy.place))
    elif extension == ".rein":
        return parses.names(copy)
    else:
        files = parses.others(copy)
    return [file.removesuffix(extension) for file in files]


def programs(source: SourceFile) -> list[str]:
    """The local names that the program binds, then the other visible ones."""
    program = source.file.copy.program
    manifest = program.manifest
    bound = [*manifest.dependencies, *manifest.dev_dependencies, *manifest.peers]
    visible = [each.name for each in source.live.catalog.visible()]
    return [name for name in dict.fromkeys(bound + visible) if name != program.name]


def description(source: SourceFile, name: str) -> str:
    """What a program's manifest says of it. Its files are left unread."""
    copy = source.live.review_gate.binder.bind(source.file.copy, name).copy
    return (copy.program.manifest.description or "") if copy else ""


def inside(source: SourceFile, name: str) -> list[str]:
    """The public functions of another program, less its entry."""
    if name not in programs(source):
        return []
    copy = source.live.review_gate.binder.bind(source.file.copy, name).copy
    if copy is None:
        return []
    return [
        each
        for each in source.live.parses.names(copy)
        if is_name(each) and each != entry_of(copy).name
    ]
