"""Read the two spellings of a reference, `@./path` and `from "./path"`, as one `Ref`."""

from posixpath import normpath

from reinpm.language.diagnostics import ECHOES_OF_UNREAD
from reinpm.language.tokens import syntax_error
from reinpm.language.tree import SCHEMA_SUFFIX, STRUCT_SUFFIX, Ref
from resolver.findings import Fault, Span, rule

FEATURE_UNSUPPORTED = rule(
    "feature-unsupported",
    "fail",
    "A file uses a callback parameter, `self_improve` or `iter`.",
    ECHOES_OF_UNREAD,
)


def unsupported(feature: str, fix: str) -> Fault:
    """The refusal of something that other implementations of Rein have."""
    return Fault(
        FEATURE_UNSUPPORTED,
        f"{feature} is not supported",
        expected="plain Rein",
        actual=feature,
        fix=fix,
    )


CALLBACK = unsupported("a callback parameter (`then: @`)", "`await` the function, then go on")
UNSUPPORTED_CALLS = {
    "self_improve": unsupported("`self_improve`", "say in a text what the agent should improve"),
    "iter": unsupported("`iter`", "say in a text what to do for each, or hand off again to repeat"),
}


def at_reference(token: str, span: Span, folder: str, *, struct: bool = False) -> Ref:
    """The reference `@…` in a file of `folder`. In a type, it names a struct."""
    ref = _reference(token[1:], token, span, folder)
    if is_struct(ref):
        fix = f"write `{token.removesuffix(STRUCT_SUFFIX)}`, and only as a type"
        raise syntax_error(
            span, "a reference has no `.struct`", expected="a bare path", actual=token, fix=fix
        )
    if is_schema(ref):
        fix = f'write `import {{ Name }} from "{token[1:]}";`, with the title of the schema'
        message = "a schema type has no `@` reference"
        raise syntax_error(span, message, expected="an import", actual=token, fix=fix)
    if not struct:
        return ref
    if ref.path is None:
        fix = "name a struct file, as in `@./message`"
        raise syntax_error(
            span,
            f"`{token}` is a program, not a struct",
            expected="a struct",
            actual=token,
            fix=fix,
        )
    return Ref(ref.program, ref.path + STRUCT_SUFFIX, *span, token)


def imported_reference(path: str, span: Span, folder: str) -> Ref:
    """The reference `from "…"` in a file of `folder`."""
    return _reference(path, f'"{path}"', span, folder)


def is_struct(ref: Ref) -> bool:
    return ref.path is not None and ref.path.endswith(STRUCT_SUFFIX)


def is_schema(ref: Ref | None) -> bool:
    return ref is not None and ref.path is not None and ref.path.endswith(SCHEMA_SUFFIX)


def is_type(ref: Ref) -> bool:
    """Whether it names a type, and no function. An import of each kind may have the same name."""
    return is_struct(ref) or is_schema(ref)


def leaves_root(ref: Ref) -> bool:
    return ref.path is not None and ref.path.startswith(("../", "/"))


def _reference(path: str, written: str, span: Span, folder: str) -> Ref:
    if path.endswith((".rein", f"{SCHEMA_SUFFIX}.json")):
        fix = f"write `{written.replace(path, path.rpartition('.')[0])}`"
        raise syntax_error(
            span, "a reference has no extension", expected="a bare path", actual=written, fix=fix
        )
    if path.startswith(("./", "../")):
        return Ref(None, normpath(folder + path), *span, written)
    program, slash, inside = path.partition("/")
    plain = program.replace("-", "_").replace(".", "_")
    if program[:1] in ("", "-", ".") or not (plain.isascii() and f"_{plain}".isidentifier()):
        expected = "`./path`, `../path` or a program's local name"
        fix = "start a path with `./`; bind a scoped package to a local name in package.json"
        raise syntax_error(
            span,
            f"`{written}` names no file or program",
            expected=expected,
            actual=written,
            fix=fix,
        )
    return Ref(program, normpath(inside) if slash else None, *span, written)
