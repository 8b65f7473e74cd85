"""Print what a rewrite did, for the commands that change a program's source."""

import os
import sys
from collections.abc import Iterable

from reinpm.analysis.rewritten import LeftOut, Rewritten
from reinpm.base.text import escaped, one_line
from reinpm.cli import output


def shown(path: str) -> str:
    return one_line(path.removeprefix(os.getcwd() + "/"))


def described(each: LeftOut) -> str:
    return f"{shown(each.path)}:{each.line}: {one_line(each.reason)}"


def print_left_out(left_out: Iterable[LeftOut]) -> None:
    for each in left_out:
        output.notice(described(each))


def print_source(text: str) -> None:
    """Write code for a file or a pipe exactly; only a terminal gets it escaped."""
    sys.stdout.write(escaped(text.replace("\r\n", "\n")) if sys.stdout.isatty() else text)


def print_rewritten(done: Rewritten, verb: str) -> None:
    """The files, the moves and the keys; or, where it was only asked for, the diff."""
    if done.diff is not None:
        print_source(done.diff)
        for old, new in done.keys.items():
            output.notice(one_line(f"the key {old} would become {new}"))
    else:
        for old, new in done.moved.items():
            output.say(f"moved {shown(old)} -> {shown(new)}")
        for path in done.changed:
            if path not in done.moved.values():
                output.say(f"{verb} {shown(path)}")
        for old, new in done.keys.items():
            output.say(one_line(f"key {old} -> {new}"))
    print_left_out(done.left_out)
