"""Say which links a program's files may be read through.

A repository can commit a link to any file of the user's. What is read through it would be shown,
quoted in a finding or given to an agent.
"""

import os

from scopes.files import Unreadable, is_inside
from scopes.locations import repository_root
from scopes.tracked import is_untracked

_MARKS_OF_A_PROGRAM = ("main.rein", "rein.json", "SKILL.md")


class Escapes(Unreadable):
    """A symbolic link leads to a file that is not the program's to show."""


def check_link(path: str) -> None:
    """Refuse a repository's link, unless it leads to a file of that repository or of a program."""
    if not os.path.islink(path):
        return
    target = os.path.realpath(path)
    if not os.path.exists(target):
        raise Unreadable(path, "is a link that leads nowhere", "mend the link, or remove it")
    if is_repositorys(target, path) or _is_a_programs(target, os.path.basename(path)):
        return
    if is_users_own(path):
        return
    reason = "is a link to a file that is neither the repository's nor a program's"
    raise Escapes(path, reason, "put the file itself there, or link to a program's file")


def is_users_own(link: str) -> bool:
    """Whether no repository has brought a link, nor any link that it names in turn."""
    seen = set()
    while os.path.islink(link) and link not in seen:
        seen.add(link)
        folder, name = os.path.split(link)
        folder, repository = os.path.realpath(folder), _repository_of(link)
        # What lies in a `node_modules` was fetched, though git does not know it.
        is_fetched = repository and "/node_modules/" in f"{folder.removeprefix(repository)}/"
        if repository and (is_fetched or not is_untracked(f"{folder}/{name}", repository)):
            return False
        link = os.path.join(folder, os.readlink(link)).rstrip("/")
    return True


def is_repositorys(target: str, link: str) -> bool:
    """Whether a real path is part of the repository that holds a link."""
    repository = _repository_of(link)
    if repository is None or not is_inside(target, repository):
        return False
    # Git's own files and the likes of `.env` lie in a repository without being part of it.
    return "/." not in target.removeprefix(repository)


def _repository_of(link: str) -> str | None:
    return repository_root(os.path.realpath(os.path.dirname(link)))


def _is_a_programs(target: str, name: str) -> bool:
    folder, target_name = os.path.split(target)
    if name.endswith(".rein"):
        return target_name.endswith(".rein")
    is_scopes = os.path.basename(folder) == "npm"
    marks = (f"{folder}/{mark}" for mark in _MARKS_OF_A_PROGRAM)
    return target_name == name and (is_scopes or any(map(os.path.exists, marks)))
