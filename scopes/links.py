"""Say which links a program's files may be read through.

A repository can commit a link to any file of the user's. What is read through it would be shown,
quoted in a finding or given to an agent.
"""

import os

from scopes.files import Unreadable, is_inside
from scopes.locations import repository_root

_MARKS_OF_A_PROGRAM = ("main.rein", "rein.json", "SKILL.md")


class Escapes(Unreadable):
    """A symbolic link leads to a file that is not the program's to show."""


def check_link(path: str) -> None:
    """Refuse a link in a repository, unless it leads to a file of that or of a program."""
    if not os.path.islink(path):
        return
    target = os.path.realpath(path)
    if not os.path.exists(target):
        raise Unreadable(path, "is a link that leads nowhere", "mend the link, or remove it")
    if _repository_of(path) is None or is_repositorys(target, path):
        return
    if _is_a_programs(target, os.path.basename(path)):
        return
    reason = "is a link to a file that is neither the repository's nor a program's"
    raise Escapes(path, reason, "put the file itself there, or link to a program's file")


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
