"""The `rein` process: start fast, run one command, leave fast."""

import gc
import os
import sys


def main() -> None:
    """Run the command line and end the process with its exit code."""
    # Imports make many objects and no garbage, so the default threshold only costs time.
    gc.set_threshold(200_000)
    # Trees of files stay alive to the end, and only these two commands outlive their work.
    if sys.argv[1:2] not in (["serve"], ["shell"]):
        gc.disable()
    # The tree of a chain of 2,000 programs is that deep.
    sys.setrecursionlimit(10_000)
    from reinpm.cli import main as cli

    # The streams are flushed by now; taking the interpreter apart would cost milliseconds.
    os._exit(cli.main())


if __name__ == "__main__":
    main()
