"""Tell what names a manifest that cannot be read may be giving, so that no other takes them."""

import os
import re

from scopes.files import ANY_NAME, MAX_FILE_BYTES, Unreadable
from scopes.links import check_link

_WORD = r"\w(?:[\w.-]*\w)?"
_JSON_PIECE = r"""["']?\bname["']?\s*:\s*["']?([^"'\s,{}]+)["']?|"(?:[^"\\\n]|\\.)*"|[{}]"""
_YAML_NAME = r"""(?m)^name[ \t]*:\s*["']?([^"'\s]+)"""


def names_written(path: str) -> list[str]:
    """Each value of `name` in a manifest or a skill's file. A merge may have left two."""
    text = ascii_in(path)
    if not path.endswith(".json"):
        return re.findall(_YAML_NAME, text)[:2]
    names, depth = [], 0
    for piece in re.finditer(_JSON_PIECE, text):
        depth += {"{": 1, "}": -1}.get(piece[0], 0)
        is_whole = piece.end(1) < len(text)
        if piece[1] and is_whole and depth <= 1:
            names.append(piece[1])
    return names


def names_lost(path: str) -> list[str]:
    """A file that is cut short before any name, or cannot be opened, may have been giving any."""
    text = ascii_in(path)
    is_whole = "{" in text and text.count("{") <= text.count("}")
    return [] if is_whole or not path.endswith(".json") else [ANY_NAME]


def dependencies_written(path: str) -> list[str]:
    """The names under `dependencies` in a scope's `package.json`."""
    blocks = re.findall(r'"dependencies"\s*:\s*\{([^}]*)', ascii_in(path))
    return re.findall(rf'"({_WORD})"\s*:', " ".join(blocks))


def ascii_in(path: str) -> str:
    """The ASCII in a file, whatever its encoding. Nothing, if it may not be read."""
    try:
        check_link(path)
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
            data = file.read(MAX_FILE_BYTES) or b""
    except (OSError, Unreadable):
        return ""
    return data.replace(b"\0", b"").decode("ascii", "ignore")
