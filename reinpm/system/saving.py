"""Rewrite a file that a person keeps: whole or not at all, and in the form that they saved it."""

import codecs
import os

from reinpm.system.durable import remove_durably, write_durably


def save_text(path: str, text: str) -> None:
    """As `save_bytes`. A byte order mark and CRLF line ends stay too."""
    save_bytes(path, in_form_of(saved_bytes(path) or b"", text))


def in_form_of(saved: bytes, text: str) -> bytes:
    """A text with the byte order mark and the line ends of another."""
    if b"\r\n" in saved:
        text = text.replace("\r\n", "\n").replace("\n", "\r\n")
    encoding = "utf-8-sig" if saved.startswith(codecs.BOM_UTF8) else "utf-8"
    # Half of a surrogate pair can only have come from an escape in JSON.
    return text.encode(encoding, "backslashreplace")


def save_bytes(path: str, data: bytes) -> None:
    """Replace a file's content, and flush it. Its mode stays, and so does a link to it."""
    write_durably(os.path.realpath(path), data)


def restore_bytes(path: str, data: bytes | None) -> None:
    """Make a file what `saved_bytes` once found there."""
    if data is None:
        remove_durably(path)
    else:
        save_bytes(path, data)


def saved_bytes(path: str) -> bytes | None:
    """None if there is no such file."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None
