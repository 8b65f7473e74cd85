"""Tell a link that the user made from one that came with a repository, without starting git."""

import os

from scopes.files import listing


def is_untracked(path: str, repository: str) -> bool:
    """Whether git surely does not know a real path. Any doubt counts as knowing it."""
    git = _git_folder(repository)
    shared = [name for name in listing(git) if name.startswith("sharedindex.")]
    try:
        indexes = [_bytes(f"{git}/{name}") for name in ("index", *shared)]
    except OSError:  # a checkout that fails half-way leaves files, and no index
        kept = listing(f"{git}/objects")
        return sorted(kept) == ["info", "pack"] and not listing(f"{git}/objects/pack")
    # Versions 2 and 3 spell each path whole, and end it with a NUL.
    if any(index[:8] not in (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3") for index in indexes):
        return False
    wanted = _folded(os.fsencode(os.path.relpath(path, repository)) + b"\0")
    return not any(wanted in _folded(index) for index in indexes)


def _git_folder(repository: str) -> str:
    """In a worktree or a submodule, `.git` is a file that names it."""
    try:
        named = _bytes(f"{repository}/.git").removeprefix(b"gitdir:").strip()
    except OSError:
        named = b".git"
    return os.path.join(repository, os.fsdecode(named))


def _bytes(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _folded(data: bytes) -> str:
    """Some file systems take names for one that differ in case or in their accents' form."""
    from unicodedata import normalize

    return normalize("NFD", data.decode(errors="ignore").casefold())
