"""Have Graphviz draw a picture."""

import subprocess

from reinpm.base import codes
from reinpm.base.errors import ReinError

_DRAW_LESS = "draw less, with `--refs`"


def render(dot: str, kind: str) -> bytes:
    """A graph in the DOT language, as `svg` or `png`."""
    command = ["dot", f"-T{kind}"]
    try:
        drawn = subprocess.run(command, input=dot.encode(), capture_output=True, timeout=60)
    except FileNotFoundError:
        message = f"a .{kind} file needs Graphviz, and `dot` is not on PATH"
        hint = "install Graphviz, or write a .dot or .mmd file"
        raise ReinError(codes.TOOL_MISSING, message, hint) from None
    except subprocess.TimeoutExpired:
        raise ReinError(codes.LIMIT_EXCEEDED, "Graphviz took over 60 s", _DRAW_LESS) from None
    if drawn.returncode:
        reason = drawn.stderr.decode(errors="replace").strip()
        raise ReinError(codes.TOOL_FAILED, f"Graphviz failed: {reason}", _DRAW_LESS)
    return drawn.stdout
