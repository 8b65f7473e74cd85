"""Respell a program from a seed, in ways that change no step."""

import random

from reinpm.language.tokens import tokenize

GAPS = ["", " ", "  ", "\t", "\n", "\n\n\n", "\n      ", " // note {}\n", "\n// note {}\n\n"]
TEXTS = ["", "\n  on\n    and on", "\n\n\ton \\` it\n ", "\n", " \\${x}\n  \n  y  \n  "]


def with_longer_texts(files, seed):
    chance = random.Random(seed)

    def longer(text):
        first, *rest = text.split(".`")
        return first + "".join(f".{chance.choice(TEXTS)}`{part}" for part in rest)

    return {name: longer(text) if name.endswith(".rein") else text for name, text in files.items()}


def scrambled(files, seed):
    """With other blanks, quotes and line ends, and numbered comments between any two tokens."""
    chance = random.Random(seed)
    newline = chance.choice(["\n", "\r\n"])

    def respelled(text):
        parts = []
        for number, token in enumerate(tokenize(text).texts):
            gap = chance.choice(GAPS) if chance.random() < 0.3 else " "
            needs_gap = parts and (parts[-1][-1:].isalnum() or "@" in parts[-1][:1])
            if token.startswith('"') and chance.random() < 0.5:
                token = f"'{token[1:-1]}'"
            parts += [gap.format(number) or (" " if needs_gap else ""), token]
        return "".join(parts).replace("\n", newline).encode()

    return {n: respelled(text) if n.endswith(".rein") else text for n, text in files.items()}
