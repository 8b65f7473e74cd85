"""Spell a word for a command that a user is told to type."""

import re


def shell_word(word: str) -> str:
    """A word as it must be typed in a shell."""
    # `#` starts a comment only at the start of a word.
    if re.fullmatch(r"[\w@%+=:,./-][\w@%+=:,./#-]*", word, re.ASCII):
        return word
    import shlex

    return shlex.quote(word)
