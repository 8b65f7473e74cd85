"""Hold lines and functions to the sizes that the manifest allows."""

from reinpm.language.diagnostics import Diagnostics
from reinpm.language.tree import File
from resolver.findings import Span, rule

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
                    Span(start + max_length, start + len(line)),
                    f"this line has {len(line)} characters; the limit is {max_length}",
                    expected=f"at most {max_length} characters",
                    actual=f"{len(line)} characters",
                    fix="break the line; a text or a doc comment may span lines",
                )
    for function in file.functions:
        count = lines.text.count("\n", function.at, function.body.close) + 1
        if count > max_lines and function.body.is_whole:
            found.add(
                FUNCTION_TOO_LONG,
                function.head,
                f"`{function.name}` has {count} lines; the limit is {max_lines}",
                expected=f"at most {max_lines} lines",
                actual=f"{count} lines",
                fix="move a branch into a file of its own, and hand off to it",
            )
