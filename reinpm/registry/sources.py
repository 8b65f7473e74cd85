"""Turn what a user typed as SOURCE into a spec that pnpm reads as the user meant it."""

import os
import re
from typing import NamedTuple

from reinpm.base import codes
from reinpm.base.errors import ReinError
from reinpm.pnpm.failures import without_secrets
from reinpm.pnpm.git import Credential
from resolver.identity import (
    HOST_SHORTCUTS,
    TARBALL_SUFFIXES,
    Source,
    identify,
    split_package,
    without_credentials,
)
from scopes.files import is_inside
from scopes.manifest import unscoped

_GIT_SCHEMES = ("git", "git+ssh", "git+http", "git+https", "ssh")
_SCHEMES = ("npm", "file", "link", "git+file", "http", "https", *_GIT_SCHEMES, *HOST_SHORTCUTS)

_LOCAL_NAME = r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}"
_PACKAGE = r"(@[\w~][\w.~-]*/)?[A-Za-z0-9][\w.~-]*"
_REPOSITORY = r"\w[\w.-]*(/\w[\w.-]*)*/[\w.][\w.-]*(#.*)?"
_SCP = r"(\w[\w.-]*@)?\w[\w.-]*:[^:/].*|\w[\w.-]*@\w[\w.-]*:/.+"
_FOLDER_PAGE = r"(https://git(?:hub|lab)\.com/[^/]+/[^/]+)(?:/-)?/tree/([^/]+)(/.+?)?/?"
_SECRET_QUERY = r"(?i)[?&][\w-]*(token|sig|key|auth|passw|secret|credential)[\w-]*="
_FORMS = "give an npm package, owner/repo, a git or tarball URL, or a path that starts with ./"


class SourceRequest(NamedTuple):
    """One source as it was asked for. `spec` holds no credential, and any path in it is real."""

    shown: str  # as typed, less its secrets
    spec: str
    source: Source
    name: str | None = None  # the local name, where the user gave one
    credential: Credential | None = None

    @property
    def default_name(self) -> str:
        """The local name that the address alone suggests."""
        if self.source.kind == "npm":
            return unscoped(self.source.identity.removeprefix("npm:"))
        last = self.source.identity.partition("?")[0].rstrip("/").rpartition("/")[2]
        return re.sub(r"^rein-|\.(git|tgz|tar|tar\.gz)$", "", last)


def parse_source(typed: str, cwd: str, name: str | None = None) -> SourceRequest:
    """Read a SOURCE as from a working directory. `name` is the value of `--as`."""
    shown = without_secrets(typed)
    alias, text = _alias_of(typed)
    if name is not None or alias is not None:
        name = local_name(name if name is not None else alias or "")
    if not typed.isprintable() or re.search(r"^-|[#&]-|://([^/]*@)?-", text):
        raise _not_a_source(shown)
    spec = _spec(text, cwd, shown)
    public = without_credentials(spec)
    return SourceRequest(shown, public, identify("", public, cwd), name, _credential(spec))


def local_name(name: str) -> str:
    """A name under which a program can be installed, or else an error."""
    if not re.fullmatch(_LOCAL_NAME, name) or name == "node_modules":
        raise ReinError(
            codes.NAME_INVALID,
            f"`{name}` is not a valid program name",
            "use letters, digits and hyphens, as in --as release-notes",
        )
    return name


def stored_spec(spec: str, project: str, repository: str | None) -> str:
    """A spec for a project's `package.json`: a path inside the repository becomes relative."""
    scheme, _, path = spec.partition(":")
    if scheme in ("file", "link") and repository and is_inside(path, repository):
        return f"{scheme}:{os.path.relpath(path, project)}"
    return spec


def _alias_of(typed: str) -> tuple[str | None, str]:
    alias, rest = split_package(typed)
    if rest is None or ":" in alias or alias.startswith(("./", "../", "/", "~")):
        return None, typed
    scheme, colon, _ = rest.partition(":")
    is_source = (scheme in _SCHEMES or "@" in scheme) if colon else "/" in rest
    return (alias, rest) if is_source or rest in (".", "..") else (None, typed)


def _spec(text: str, cwd: str, shown: str) -> str:
    scheme, colon, rest = text.partition(":")
    if text.startswith((".", "/", "~")) or (not colon and text.endswith(TARBALL_SUFFIXES)):
        return _local_spec("link", text, cwd, shown)
    if colon and scheme in ("file", "link"):
        path = identify("", text, cwd).identity if rest.startswith("//") else rest
        return _local_spec(scheme, path, cwd, shown)
    if colon and scheme == "git+file":
        return _local_repository(rest, cwd, shown)
    if colon and scheme in HOST_SHORTCUTS and re.fullmatch(_REPOSITORY, rest):
        return text
    if scheme in ("http", "https", *_GIT_SCHEMES) and re.match(r"//[^/\s]+[/:]\S", rest):
        if re.search(_SECRET_QUERY, rest):
            raise ReinError(
                codes.SECRET_EXPOSED,
                f"{shown} holds a credential, which would be written to package.json",
                "put the token in your .npmrc, or download the file and install that",
            )
        if page := re.fullmatch(_FOLDER_PAGE, without_credentials(text)):
            folder = f"&path:{page[3]}" if page[3] else ""
            hint = f"rein install '{page[1]}#{page[2]}{folder}'"
            raise ReinError(codes.SOURCE_INVALID, f"{shown} is a web page, not a source", hint)
        is_git = identify("", text, cwd).kind == "git"
        return f"git+{text}" if is_git and not scheme.startswith("git") else text
    if colon and scheme not in _SCHEMES and re.search("[@.]", scheme) and re.fullmatch(_SCP, text):
        return f"git+ssh://{text}"  # as it is, pnpm would take it for a folder
    if not colon and re.fullmatch(_REPOSITORY, text) and text.partition("#")[0].count("/") == 1:
        return f"github:{text}"
    package, wanted = split_package(text.removeprefix("npm:"))
    if re.fullmatch(_PACKAGE, package, re.ASCII) and not re.search("[:/]", wanted or ""):
        return f"npm:{package}@{wanted or 'latest'}"
    raise _not_a_source(shown)


def _local_spec(scheme: str, typed: str, cwd: str, shown: str) -> str:
    path = _existing(typed, cwd, shown)
    if os.path.isdir(path):
        return f"{scheme}:{path}"
    if not path.endswith(TARBALL_SUFFIXES):
        raise ReinError(
            codes.SOURCE_INVALID,
            f"cannot fetch {shown}: it is neither a folder nor a tarball",
            "give the program's folder, or a .tgz of it",
        )
    if "#" in path:
        raise ReinError(
            codes.SOURCE_INVALID,
            f"cannot fetch {shown}: pnpm reads no tarball whose path has a #",
            "move it",
        )
    return f"file:{path}"


def _local_repository(rest: str, cwd: str, shown: str) -> str:
    from urllib.parse import quote, unquote

    address, mark, fragment = rest.partition("#")
    # pnpm takes a relative path here for an ssh host.
    path = _existing(unquote(re.sub(r"^//(localhost(?=/))?", "", address)), cwd, shown)
    return f"git+file://{quote(os.fsencode(path))}{mark}{fragment}"


def _existing(typed: str, cwd: str, shown: str) -> str:
    path = os.path.realpath(os.path.join(cwd, os.path.expanduser(typed)))
    if not typed or not os.path.exists(path):
        raise ReinError(
            codes.SOURCE_MISSING,
            f"cannot fetch {shown}: {path if typed else 'the path'} does not exist",
            "check the path; it is read from the working directory",
        )
    return path


def _credential(spec: str) -> Credential | None:
    address = re.match(r"(?:git\+)?(https?://)([^/]*)@([^/]+)", spec)
    if address is None:
        return None
    from base64 import b64encode
    from urllib.parse import unquote_to_bytes

    scheme, secret, host = address.groups()
    pair = unquote_to_bytes(secret if ":" in secret else f"{secret}:")
    return Credential(scheme + host, b64encode(pair).decode())


def _not_a_source(shown: str) -> ReinError:
    return ReinError(codes.SOURCE_INVALID, f"`{shown}` is not a source", _FORMS)
