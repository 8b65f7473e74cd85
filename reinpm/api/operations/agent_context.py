"""What an agent should know of the programs here, in few enough words to read at every start."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from reinpm.analysis.listing import description_of
from reinpm.analysis.workspace import Workspace
from reinpm.api.context import Context
from reinpm.api.declaring import operation
from reinpm.base.errors import counted
from scopes.catalog import Program
from scopes.quoting import shell_word

_WIDEST = 240
_NARROWEST = 20

_INTRODUCTION = """\
Rein programs are typed flows that tell an agent what to do next. When one fits the task, \
follow it a step at a time:

  rein step NAME --json [--input NAME=VALUE]... [--answer 'KEY=VALUE']...

The `kind` of a step is `question` (answer its `key`), `request` (do the `instruction`, then \
answer its `key`), `done` (do the `instruction`) or `error` (read the `message`). Nothing is \
kept between calls, so each one repeats the inputs and all the answers so far.

The programs here, as their authors describe them:
"""


class Summary(NamedTuple):
    """A program's name and description, each on one line and with nothing hidden in it."""

    name: str
    description: str


class AgentContext(NamedTuple):
    context: str
    programs: list[Summary]


@operation("reads", needs=("list",))
def agent_context(context: Context, *, room: float = float("inf")) -> AgentContext:
    """Give what programs are, how to step one, and a line for each that is visible from here.

    With no programs, the text is empty.
    """
    programs = context.read(lambda w: [_summary(w, program) for program in w.catalog.visible()])
    return AgentContext(context_of(programs, room), programs)


def context_of(programs: Sequence[Summary], room: float = float("inf")) -> str:
    """The context. To fit `room` bytes, it cuts descriptions first and drops names last."""
    if not programs:
        return ""
    names = [shell_word(program.name) for program in programs]

    def text(width: int, count: int = len(programs)) -> str:
        rows = zip(names[:count], programs, strict=False)
        lines = [_line(name, program.description, width) for name, program in rows]
        if count < len(programs):
            lines.append(f"and {counted(len(programs) - count, 'more program')}.")
        if width < _WIDEST:
            lines.append("`rein list -l` describes each one in full.")
        return _INTRODUCTION + "\n".join(lines)

    if _size(whole := text(_WIDEST)) <= room:
        return whole
    if _size(text(_NARROWEST)) <= room:
        spare = bisect_right(range(_NARROWEST, _WIDEST), room, key=lambda w: _size(text(w)))
        return text(_NARROWEST + spare - 1)
    counts = range(len(programs) + 1)
    return text(0, bisect_right(counts, room, key=lambda count: _size(text(0, count))) - 1)


def _summary(workspace: Workspace, program: Program) -> Summary:
    name = program.name
    if not name.isprintable() or _hides_text(name):
        name = ascii(name)[1:-1]
    if program.warning:
        return Summary(name, "(broken: `rein check` says why)")
    description = " ".join(description_of(workspace, program).split())
    if _hides_text(description):
        return Summary(name, "(its description holds hidden text, and is left out)")
    return Summary(name, description.encode(errors="replace").decode())


def _hides_text(text: str) -> bool:
    if text.isascii():
        return not text.isprintable()
    from reinpm.language.hidden_text import hidden_text

    return any(hidden_text(text, "it"))


def _line(name: str, description: str, width: int) -> str:
    if not (description and width):
        return f"- {name}"
    return f"- {name}: {description if len(description) <= width else description[:width] + '…'}"


def _size(text: str) -> int:
    return len(text.encode())
