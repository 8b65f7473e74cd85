"""Read the shell's lines from a terminal, with history and completion."""

import os
import readline
from collections.abc import Iterable, Iterator
from contextlib import suppress
from glob import escape, glob

from reinpm.api.declaring import operation_names
from reinpm.base.errors import ReinError
from reinpm.shell.grammar import VERBS
from reinpm.shell.verbs import SUBJECTS, Shell
from reinpm.system.state import locked, state_folder

_HISTORY_LINES = 1000


def typed_lines(shell: Shell) -> Iterator[str]:
    """Each line until Ctrl-D. Ctrl-C drops the line that is being typed."""
    history = state_folder("shell") / "history"
    _complete_with_tab(shell)
    readline.set_history_length(_HISTORY_LINES)
    with suppress(OSError):
        readline.read_history_file(history)
    while True:
        try:
            line = input("rein> ")
        except KeyboardInterrupt:
            print()
        except EOFError:
            print()
            return
        else:
            # After each line, as the process may end at any time. A read-only home has none.
            with suppress(OSError, ReinError), locked(history.parent):
                readline.write_history_file(history)
            yield line


def _complete_with_tab(shell: Shell) -> None:
    matches: list[str] = []

    def complete(start: str, number: int) -> str | None:
        if number == 0:
            before = readline.get_line_buffer()[: readline.get_begidx()].split()
            words = _candidates(shell, before, start)
            matches[:] = sorted(
                word if word.endswith("/") else f"{word} "
                for word in set(words)
                if word.startswith(start) and word.isprintable()
            )
        return matches[number] if number < len(matches) else None

    readline.set_completer(complete)
    readline.set_completer_delims(" \t")
    on_macos = "libedit" in (readline.__doc__ or "")
    readline.parse_and_bind("bind ^I rl_complete" if on_macos else "tab: complete")


def _candidates(shell: Shell, before: list[str], start: str) -> Iterable[str]:
    waiting = shell.waiting
    match [word.lower() for word in before[:1]] + before[1:]:
        case []:
            return VERBS
        case ["load"]:
            paths = glob(f"{escape(start)}*")
            folders = [f"{path}/" for path in paths if os.path.isdir(path)]
            return folders + [path for path in paths if path.endswith(".rein")]
        case ["run" | "compile"]:
            return (row["name"] for row in shell.programs())
        case ["set"] if waiting:
            return [waiting.key, *shell.answers]
        case ["set" | "get" | "unset"]:
            return shell.answers
        case ["set", key] if waiting and key == waiting.key:
            asked = waiting.asked
            return ("yes", "no") if asked["type"] == "boolean" else asked["options"] or ()
        case ["show"]:
            return SUBJECTS
        case ["call"]:
            return operation_names()
    return ()
