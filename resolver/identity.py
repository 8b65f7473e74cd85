"""Tell which source a spec names, whatever its spelling."""

import os
import re
from typing import Literal, NamedTuple

from scopes.catalog import Program

SourceKind = Literal["npm", "git", "tarball", "link", "copy"]

HOST_SHORTCUTS = {"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}
TARBALL_SUFFIXES = (".tgz", ".tar.gz", ".tar")

_USUAL_PORTS = {"http": "80", "https": "443", "git": "9418"}


class Source(NamedTuple):
    """Where a program comes from. Two sources with one `identity` are the same program."""

    kind: SourceKind
    identity: str
    range: str | None = None  # an npm range or tag, or what follows `#semver:`
    ref: str | None = None  # a git branch, tag or commit


def identify(name: str, spec: str, base: str) -> Source:
    """The source of `"name": "spec"` in the `package.json` of the folder `base`."""
    scheme, colon, rest = spec.partition(":")
    if not colon and spec.startswith((".", "/", "~/")):
        return _local("link", spec, base)
    if scheme in ("link", "file") and colon:
        return _local("link" if scheme == "link" else "copy", rest, base)
    if scheme == "npm" and colon:
        package, wanted = split_package(rest)
        return Source("npm", f"npm:{package}", wanted)
    if not colon and "/" not in spec:
        return Source("npm", f"npm:{name}", spec or None)
    address, _, fragment = spec.partition("#")
    repository = _repository(address)
    if repository is None:
        return Source("tarball", without_credentials(address))
    wanted = ref = None
    for part in filter(None, fragment.split("&")):
        if part.startswith("semver:"):
            wanted = _unquoted(part.removeprefix("semver:"))
        elif not part.startswith("path:"):
            ref = part
        elif (folder := os.path.normpath("/" + part.removeprefix("path:").lstrip("/"))) != "/":
            repository += f"#path:{folder}"
    return Source("git", repository, wanted, ref)


def source_of(program: Program) -> Source | None:
    """Where a program was fetched or linked from; None for a folder program or a path."""
    return None if program.spec is None else identify(program.name, program.spec, program.base)


def is_users_own(program: Program) -> bool:
    """Whether it is a folder program or a link, whose files are the user's to edit."""
    source = source_of(program)
    return source is None or source.kind == "link"


def split_package(spec: str) -> tuple[str, str | None]:
    """`@acme/lint@^1` as its package and its range."""
    at = spec.find("@", 1)
    return (spec, None) if at < 0 else (spec[:at], spec[at + 1 :] or None)


def without_credentials(text: str) -> str:
    """A text whose URLs have lost their passwords and tokens. An ssh user name is no secret."""
    if "@" not in text:
        return text
    return re.sub(r"(https?://)[^/\s]*@|(://[^/\s:@]*):[^/\s]*(?=@)", r"\1\2", text)


def _local(kind: SourceKind, path: str, base: str) -> Source:
    if path.startswith("//"):
        path = "/" + _unquoted(path).removeprefix("//localhost").lstrip("/")
    path = os.path.normpath(os.path.join(base, os.path.expanduser(path)))
    return Source("tarball" if path.endswith(TARBALL_SUFFIXES) else kind, path)


def _repository(address: str) -> str | None:
    """The identity of the git repository at an address; None if the address is a tarball's."""
    scheme, colon, rest = address.partition(":")
    if scheme == "git+file":
        path = os.path.normpath("/" + _unquoted(rest).removeprefix("//localhost").lstrip("/"))
        return path.removesuffix("/.git")
    if not colon:
        host, path = "github.com", address
    elif scheme in HOST_SHORTCUTS:
        host, path = HOST_SHORTCUTS[scheme], rest
    elif not rest.startswith("//"):
        host, path = scheme.rpartition("@")[2], rest
    else:
        authority, _, path = rest[2:].partition("/")
        host, _, port = authority.rpartition("@")[2].lower().partition(":")
        transport = scheme.removeprefix("git+")
        if port and not port.isdigit() and transport == "ssh":
            path = f"{port}/{path}"  # git+ssh://git@host:owner/repo
        elif port and transport != "ssh" and port != _USUAL_PORTS.get(transport):
            host += f":{port}"
        if scheme in ("http", "https") and not _is_repository_page(host, path.strip("/")):
            return None
    host, path = host.lower(), path.strip("/").removesuffix(".git")
    return path.lower() if host.removeprefix("www.") == "github.com" else f"{host}/{path}"


def _is_repository_page(host: str, path: str) -> bool:
    hosted = host.removeprefix("www.") in HOST_SHORTCUTS.values() and path.count("/") == 1
    return hosted or path.endswith(".git")


def _unquoted(text: str) -> str:
    if "%" not in text:
        return text
    from urllib.parse import unquote

    return unquote(text)
