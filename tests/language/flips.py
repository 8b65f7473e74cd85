"""Flip the conditions of a program, one at a time, and tell whether a step changed."""

from reinpm.language.lines import Lines
from reinpm.language.parser import parse
from reinpm.language.tree import If, Logic, walk
from tests.world.in_process import possible_answers

_SHOWN = ("kind", "key", "instruction", "description")


def flips(files):
    """Each file's name and text with one condition, or one part of it, negated."""
    for name, text in files.items():
        tree = parse(Lines(text), name) if name.endswith(".rein") else None
        for node in walk(tree) if tree else ():
            for part in _parts(node.condition) if isinstance(node, If) else ():
                yield name, f"{text[: part.at]}!({text[part.at : part.end]}){text[part.end :]}"


def steps_differ(one, other, inputs, most_steps=3000):
    """Whether some answers lead two programs to different steps."""
    waiting = [{}]
    for answers in waiting:
        first, second = one.step(inputs, answers), other.step(inputs, answers)
        if any(first.get(field) != second.get(field) for field in _SHOWN):
            return True
        if first["kind"] in ("question", "request") and len(waiting) < most_steps:
            values = possible_answers(first.get("response", first))
            waiting += ({**answers, first["key"]: value} for value in values)
    return False


def _parts(condition):
    yield condition
    for operand in condition.operands if isinstance(condition, Logic) else ():
        yield from _parts(operand)
