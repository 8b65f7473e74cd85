"""Write out what a finding says is missing: the cases of a `switch`, a function or a struct."""

from collections.abc import Iterator
from posixpath import basename
from typing import NamedTuple

from reinpm.assist import spelling
from reinpm.assist.source_files import SourceFile
from reinpm.authoring.rewriting.rewrite import FileEdits, Rewrite
from reinpm.base.errors import listed
from reinpm.language.edits import Edit, insert
from reinpm.language.names import fields_of, values_at
from reinpm.language.references import is_struct
from reinpm.language.tokens import is_name
from reinpm.language.tree import (
    STRUCT_SUFFIX,
    Argument,
    Await,
    Braces,
    Call,
    Field,
    Node,
    Read,
    Ref,
    Switch,
    Tag,
    path_to,
    walk,
)
from scopes.climbing import is_skipped

_TO_DO = "TODO: say what to do"


class _Parameter(NamedTuple):
    name: str
    type: str = "string"
    description: str = ""

    @property
    def lines(self) -> list[str]:
        doc = self.description.splitlines() or ["TODO: describe it."]
        comment = [f"/** {doc[0]} */"] if len(doc) == 1 else ["/**", *map(_margined, doc), " */"]
        return [*comment, f"{self.name}: {self.type}"]


def missing_cases(source: SourceFile, offset: int) -> Rewrite | None:
    """Add a `case` for each member that the `switch` at an offset lacks."""
    switches = [node for node in path_to(source.tree, offset) if isinstance(node, Switch)]
    union = _declaration_of(source, switches[-1].read) if switches else None
    if union is None:
        return None
    switch, lines = switches[-1], source.tree.lines
    present = {tag.value for tags, _ in switch.cases for tag in tags}
    missing = [member for member in union.type.members if member not in present]
    indent = lines.indent_at(switch.at)
    written = [
        f"{lines.newline}{indent}{line}"
        for member in missing
        for line in (f"  case {spelling.quoted(member)}:", f"    return `{_TO_DO}.`;")
    ]
    close = switch.end - 1
    last = len(source.text[:close].rstrip())
    edit = Edit(last, close, "".join([*written, lines.newline, indent]))
    title = "Write out the `case` for " + listed(missing, "and", '"')
    return Rewrite(title, {source.path: FileEdits(source.text, (edit,))})


def missing_file(source: SourceFile, offset: int) -> Rewrite | None:
    """Create the file that the reference at an offset names, so that it fits that use."""
    ref = source.reference_at(offset)
    if ref is None or ref.program or not ref.path or not _may_be_created(ref.path):
        return None
    imports = (each for each in source.tree.imports if each.ref[:2] == ref[:2])
    declared = next((each.declared for each in imports), None)
    leaf = basename(ref.path).removesuffix(STRUCT_SUFFIX)
    use = _first_use(source, ref)
    if is_struct(ref):
        lines = _struct(declared or leaf.title().replace("_", ""), use)
    else:
        lines = _function(source, declared or leaf, use)
    text = "".join(line.rstrip() + source.tree.lines.newline for line in lines)
    created = {f"{source.file.copy.place}/{ref.path}.rein": FileEdits("", (insert(0, text),))}
    return Rewrite(f"Create {ref.path}.rein", created)


def _may_be_created(path: str) -> bool:
    *folders, leaf = path.removesuffix(STRUCT_SUFFIX).split("/")
    # A main.rein would turn its folder into another program.
    is_nested_entry = bool(folders) and path.endswith("/main")
    return all(map(is_name, [*folders, leaf])) and not (
        is_nested_entry or any(map(is_skipped, folders))
    )


def _first_use(source: SourceFile, ref: Ref) -> list[Node]:
    """The nodes down to the first use of a reference, which for an import is elsewhere."""
    uses = (each for each in source.tree.references if each[:2] == ref[:2])
    return path_to(source.tree, next(uses, ref).at)


def _struct(name: str, use: list[Node]) -> Iterator[str]:
    names = [read.name for node in use if isinstance(node, Braces) for read in node.names]
    for answer in (node.answer for node in use if isinstance(node, Await)):
        reads = (node for node in walk(use[0]) if isinstance(node, Read))
        names += (read.field for read in reads if read.field and read.name == answer.name)
    yield "/** TODO: describe it. */"
    yield f"export default interface {name} {{"
    yield from _fields([_Parameter(each) for each in dict.fromkeys(names or ["name"])])
    yield "}"


def _function(source: SourceFile, name: str, use: list[Node]) -> Iterator[str]:
    calls = [node for node in use if isinstance(node, Call)]
    arguments = calls[-1].arguments.values() if calls else ()
    parameters = [_parameter(source, argument) for argument in arguments]
    texts = [each.name for each in parameters if each.type != "boolean"]
    text = "".join([_TO_DO, " with " if texts else "", ", ".join(f"${{{n}}}" for n in texts), "."])
    body = [
        line
        for flag in (each.name for each in parameters if each.type == "boolean")
        for line in (f"if ({flag}) {{", f"  return `{_TO_DO}.`;", "}", "")
    ]
    is_awaited = any(isinstance(node, Await) and node.call is calls[-1] for node in use)
    is_template = bool(parameters) and all(
        p.type != "boolean" and p.type[0] != '"' for p in parameters
    )
    keyword = "function"
    if is_awaited and is_template:  # which cannot be awaited
        keyword = "async function"
        body += ["/** TODO: ask how it went. */", "const went_well: boolean = await request("]
        body += [f"  `{text}`,", ");", ""]
        text = f"{_TO_DO} next."
    head = ["/** TODO: describe it. */", f"export default {keyword} {name}("]
    if len(parameters) > 1:
        yield from ["interface Input {", *_fields(parameters), "}", ""]
        head[-1] += f"{{ {', '.join(each.name for each in parameters)} }}: Input"
    elif parameters:
        *comment, declaration = parameters[0].lines
        head += [*_indented([*comment, f"{declaration},"]), ""]
    head[-1] += ") {"
    yield from [*head, *_indented([*body, f"return `{text}`;"]), "}"]


def _parameter(source: SourceFile, argument: Argument) -> _Parameter:
    name, value = str(argument.name), argument.value
    if isinstance(value, Tag) and isinstance(value.value, str):
        members = dict.fromkeys([value.value, "other", "another"])
        return _Parameter(name, " | ".join(map(spelling.quoted, list(members)[:2])))
    if isinstance(value, Tag):
        return _Parameter(name, "boolean")
    field = _declaration_of(source, value) if isinstance(value, Read) else None
    if field is None or field.type.kind == "struct":
        return _Parameter(name)
    # A schema type would need its import too.
    type = "string" if field.type.ref else spelling.type_of(field)
    return _Parameter(name, type, field.description)


def _declaration_of(source: SourceFile, read: Read) -> Field | None:
    symbol = values_at(source.unit, read.at).get(read.name)
    if symbol and read.field and isinstance(symbol.node, Field):
        symbol = fields_of(symbol.unit, symbol.node.type).get(read.field)
    return symbol.node if symbol and isinstance(symbol.node, Field) else None


def _fields(parameters: list[_Parameter]) -> Iterator[str]:
    for parameter in parameters:
        *comment, declaration = parameter.lines
        yield from _indented([*comment, f"{declaration};"])


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _margined(line: str) -> str:
    return f" * {line}"
