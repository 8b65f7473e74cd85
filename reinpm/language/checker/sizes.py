"""Hold lines and functions to the sizes that the manifest allows."""

from reinpm.language.diagnostics import Diagnostics
from reinpm.language.tree import File
from resolver.findings import rule

LINE_TOO_LONG = rule("line-too-long", "fail", "A line is longer than `maxLineLength` (80).")
FUNCTION_TOO_LONG = rule(
    "function-too-long", "fail", "A function has more lines than `maxFunctionLines` (40)."
)


def check(file: File, max_length: int, max_lines: int, found: Diagnostics) -> None:
    lines = file.lines
    if max(map(len, lines.each)) > max_length:
        for start, line in zip(lines.starts, lines.each, strict=False):
            if len(line) > max_length:
                found.add(
                    LINE_TOO_LONG,
                    start + max_length,
                    f"this line has {len(line)} characters; the limit is {max_length}",
                    f"at most {max_length} characters",
                    f"{len(line)} characters",
                    "break the line; a text or a doc comment may span lines",
                )
    for function in file.functions:
        count = lines.text.count("\n", function.at, function.body.end) + 1
        if count > max_lines:
            found.add(
                FUNCTION_TOO_LONG,
                function.at,
                f"`{function.name}` has {count} lines; the limit is {max_lines}",
                f"at most {max_lines} lines",
                f"{count} lines",
                "move a branch into a file of its own, and hand off to it",
            )
