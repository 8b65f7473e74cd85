"""Shorten one line: by laying its code out anew if that will do, or else by wrapping its prose."""

from reinpm.language.edits import Edit, replace
from reinpm.language.formatter import Part, laid_out
from reinpm.language.tree import Await, Doc, Field, File, Function, If, walk
from reinpm.language.wrapping import wrapped
from resolver.findings import Span


def shortened(file: File, at: int, width: int, *, wrap: bool) -> Edit | None:
    """The edit after which the line that overflows `at` fits. `wrap` may change a text or a doc."""
    comments = file.comments
    line_end = file.lines.start_of(at) + len(file.lines.each[file.lines.position(at)[0] - 1])
    if comment := next((c for c in comments if c.at <= at and c.end == line_end), None):
        return _comment(file, comment, width)
    found = _part_at(file, at)
    if found is None or any(found[1].at < comment.at < found[1].end for comment in comments):
        return None
    part, span = found
    edit = replace(span, laid_out(file, part, width, wrap=wrap))
    before = file.lines.text[file.lines.start_of(span.at) : span.at]
    after = file.lines.text[span.end :].partition("\n")[0]
    fits = all(len(line) <= width for line in (before + edit.text + after).splitlines())
    return edit if fits and not before.strip() else None


def _part_at(file: File, at: int) -> tuple[Part, Span] | None:
    """The part that holds an offset, or ends right before the separator there."""
    answers = set()
    for node in walk(file):
        if isinstance(node, Await):
            answers.add(node.answer.at)
        if not isinstance(node, Part) or (isinstance(node, Field) and node.at in answers):
            continue
        span = Span(node.at, node.body.at + 1 if isinstance(node, Function | If) else node.end)
        # A parameter on a line of its own is a part by itself.
        is_below_head = isinstance(node, Function) and isinstance(node.parameter, Field)
        is_below_head = is_below_head and "\n" in file.lines.text[span.at : at]
        last = span.end - 1 if isinstance(node, Doc) else span.end
        if span.at <= at <= last and not is_below_head:
            return node, span
    return None


def _comment(file: File, comment: Span, width: int) -> Edit | None:
    """A comment goes on lines of its own, above any code that it followed."""
    lines = file.lines
    start, indent = lines.start_of(comment.at), lines.indent_at(comment.at)
    code = lines.text[start : comment.at].rstrip()
    spans = zip(file.tokens.starts, file.tokens.ends, strict=True)
    if any(at < start < end for at, end in spans):  # the line starts inside a text
        return None
    remark = lines.text[comment.at + len("//") : comment.end].strip()
    above = [f"{indent}// {line}" for line in wrapped(remark, width - len(f"{indent}// "))]
    if max(map(len, above)) > width:
        return None
    return Edit(start, comment.end, lines.newline.join([*above, code] if code else above))
