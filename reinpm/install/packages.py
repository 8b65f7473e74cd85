"""Take stock of the packages in a pnpm project: which links to which, and the files of each."""

import os
import re
import stat
from collections.abc import Iterable, Iterator, Mapping

from reinpm.base import codes
from reinpm.base.errors import ReinError
from reinpm.system.files import unshare, write_file
from resolver.identity import identify, without_credentials
from scopes.files import Unreadable, is_inside
from scopes.manifest import read_manifest
from scopes.receipt import RECEIPT, Files, Receipt, committed_files, read_receipt, receipt_files
from scopes.walks import reachable

Links = Mapping[str, Mapping[str, str]]  # as in a receipt
Route = tuple[str, ...]  # an installed name, then the bindings that lead on from it

# Tools make these inside a program; no person wrote them.
_BYPRODUCTS = ("/node_modules/.bin", "/__pycache__", "/.DS_Store")
_LINK = "link:"


def links_in(project: str, names: Iterable[str]) -> dict[str, dict[str, str]]:
    """The packages that the names lead to. A link to a user's own folder is no package."""
    links: dict[str, dict[str, str]] = {"": _folders(project, "node_modules", names)}
    for folder in reachable([""], lambda each: links[each].values()):
        if folder:
            modules = _modules_of(folder)
            beside = _names_in(f"{project}/{modules}") if "/.pnpm/" in modules else []
            others = (name for name in beside if f"{modules}/{name}" != folder)
            links[folder] = _folders(project, modules, others)
    return links


def routes_in(links: Links) -> dict[str, list[Route]]:
    """For each package, a shortest route through each link to it, installed names first."""

    def linked(parent: str) -> list[tuple[str, str]]:
        return sorted(links.get(parent, {}).items())

    routes: dict[str, list[Route]] = {}
    for parent in reachable([""], lambda each: (folder for _, folder in linked(each))):
        route = routes[parent][0] if parent else ()
        for name, folder in linked(parent):
            routes.setdefault(folder, []).append((*route, name))
    return routes


def folder_at(links: Links, route: Route) -> str | None:
    """The package that a route leads to, if it leads to one."""
    folder: str | None = ""
    for name in route:
        folder = None if folder is None else links.get(folder, {}).get(name)
    return folder


def slot_of(folder: str) -> str:
    """The folder that pnpm makes for a package and the links to its dependencies."""
    return os.path.dirname(_modules_of(folder)) if "/.pnpm/" in folder else folder


def is_local(folder: str) -> bool:
    """Whether pnpm copied a package from a folder or tarball on this machine."""
    return "@file+" in slot_of(folder)


def fingerprints(folder: str) -> dict[str, str]:
    """Each file and link of a package, by its path there. A missing folder has none."""
    return {path: _fingerprint(f"{folder}/{path}") for path in sorted(_walk(folder))}


def is_sound(project: str, receipt: Receipt) -> bool:
    """Whether every link and file in a receipt is there, edited or not, and each manifest reads."""
    paths = [f"{folder}/{path}" for folder, files in receipt.files.items() for path in files]
    for folder, links in receipt.links.items():
        paths += (f"{_modules_of(folder)}/{name}/" for name in links)
    whole = all(os.access(f"{project}/{p}", os.F_OK, follow_symlinks=False) for p in paths)
    return whole and not any(read_manifest(f"{project}/{each}").fault for each in receipt.files)


def admit_package(project: str, folder: str, route: Route) -> Files:
    """The files of a package just fetched, which is refused if it reaches outside itself."""
    root, shown = os.path.realpath(f"{project}/{folder}"), " > ".join(route)
    files = fingerprints(root)
    for path in files if is_local(folder) else ():
        unshare(f"{root}/{path}")  # pnpm 10 hard-links a copy to its source, whatever it is told
    for path in (path for path, mark in files.items() if mark.startswith(_LINK)):
        if not is_inside(os.path.realpath(f"{root}/{path}"), root):
            raise ReinError(
                codes.PACKAGE_UNSAFE,
                f"`{shown}` has a link that leaves the package: {path}",
                "ask its author to ship the file itself",
            )
    for name, spec in read_manifest(root).dependencies.items():
        source = identify(name, spec, root)
        outside = source.kind in ("link", "copy") and not is_inside(source.identity, root)
        if outside and not is_local(folder):
            raise ReinError(
                codes.PACKAGE_UNSAFE,
                f"`{shown}` binds a folder outside the package, as `{name}`: {spec}",
                "ask its author to bind a published source",
            )
    return files


def check_no_credentials(project: str, known: bytes) -> None:
    """Refuse a lock file with a credential that the committed text `known` does not have."""
    for line in committed_files(project)[1].decode(errors="replace").splitlines():
        if (public := without_credentials(line)) == line:
            continue
        if any(login.encode() not in known for login in re.findall(r"://[^/\s]*@", line)):
            raise ReinError(
                codes.SECRET_EXPOSED,
                f"the lock file would hold a credential, in the address of\n  {public.strip()}",
                "take it out of that address, and put it in .npmrc or a git credential helper",
            )


def receipt_of(project: str) -> Receipt | None:
    """A project's receipt, or an error if it is of a newer `rein`."""
    try:
        return read_receipt(project)
    except Unreadable as fault:
        raise ReinError(codes.FORMAT_NEWER, str(fault), fault.fix) from None


def write_receipt(project: str, receipt: Receipt) -> None:
    """Record what a project holds, and keep all of `node_modules` out of git."""
    os.makedirs(f"{project}/{RECEIPT}", exist_ok=True)
    write_file(f"{project}/node_modules/.gitignore", b"*\n")
    for name, data in receipt_files(project, receipt).items():
        write_file(f"{project}/{RECEIPT}/{name}", data)


def _modules_of(folder: str) -> str:
    """Where the dependencies of a package, or of the project, are linked."""
    return folder.rpartition("node_modules/")[0] + "node_modules"


def _folders(project: str, modules: str, names: Iterable[str]) -> dict[str, str]:
    found = {}
    for name in names:
        link = f"{modules}/{name}"
        try:
            folder = os.path.normpath(f"{link}/../{os.readlink(f'{project}/{link}')}")
        except OSError:
            if os.path.isdir(f"{project}/{link}"):  # put there by hand, or by another walker
                found[name] = link
            continue
        if folder.startswith("node_modules/.pnpm/"):
            found[name] = folder
    return found


def _names_in(modules: str) -> Iterator[str]:
    for name in _listing(modules):
        if name[0] == "@":
            yield from (f"{name}/{inner}" for inner in _listing(f"{modules}/{name}"))
        elif name[0] != ".":
            yield name


def _listing(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []


def _walk(root: str) -> Iterator[str]:
    waiting = [""] if os.path.isdir(root) else []
    while waiting:
        folder = waiting.pop()
        for entry in list(os.scandir(root + folder)):
            path = f"{folder}/{entry.name}"
            if path.endswith(_BYPRODUCTS):
                continue
            if entry.is_dir(follow_symlinks=False):
                waiting.append(path)
            else:
                yield path[1:]


def _fingerprint(path: str) -> str:
    from hashlib import sha256

    status = os.lstat(path)
    if stat.S_ISLNK(status.st_mode):
        return _LINK + os.readlink(path)
    if not stat.S_ISREG(status.st_mode):
        return "special"
    digest = sha256()
    with open(path, "rb", buffering=0) as file:
        while block := file.read(1 << 16):
            digest.update(block)
    return digest.hexdigest() + ("+x" if status.st_mode & stat.S_IXUSR else "")
