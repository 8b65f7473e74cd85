"""Choose the folder to work in from the roots that a client offers."""

import os
from collections.abc import Sequence
from urllib.parse import unquote, urlsplit

from scopes.files import is_inside
from scopes.locations import project_scopes, repository_root


def is_in_project(folder: str) -> bool:
    """A home folder is none, though it may be a repository of dotfiles."""
    home = os.path.realpath(os.path.expanduser("~"))
    return folder != home and (repository_root(folder) not in (None, home) or _has_scope(folder))


def folder_among(uris: Sequence[str], started_in: str) -> str:
    """The first root with a project scope, else the first that is a folder of this machine."""
    addresses = map(urlsplit, uris)
    paths = (
        os.path.realpath(unquote(address.path, errors="surrogateescape"))
        for address in addresses
        if address.scheme == "file"
        and address.netloc in ("", "localhost")
        and "%00" not in address.path
    )
    folders = list(filter(os.path.isdir, paths))
    if not folders or any(is_inside(started_in, folder) for folder in folders):
        return next(filter(_has_scope, folders), started_in)
    return next(filter(_has_scope, folders), folders[0])


def _has_scope(folder: str) -> bool:
    scopes, _ = project_scopes(folder)
    return bool(scopes)
