"""Walk a function's body: every path returns, and every statement can be reached."""

from reinpm.base.errors import listed
from reinpm.language.checker import calls
from reinpm.language.checker.values import Values, spelled
from reinpm.language.diagnostics import Diagnostics
from reinpm.language.tree import Await, Block, Function, If, Return, Switch, Type
from reinpm.language.units import Unit
from resolver.findings import rule

RETURN_MISSING = rule("return-missing", "fail", "A function, `if` or `case` ends with no `return`.")
STATEMENT_UNREACHABLE = rule(
    "statement-unreachable", "fail", "A statement follows a `return` or a whole `switch`."
)
CASE_MISSING = rule("case-missing", "fail", "A `switch` lacks a member of its union.")
CASE_REPEATED = rule("case-repeated", "fail", "A `switch` has one member twice.")
SWITCH_NOT_UNION = rule("switch-not-union", "fail", "A `switch` is not on a union.")
AWAIT_NOT_ASYNC = rule("await-not-async", "fail", "A function has an `await` but is not `async`.")


def check(unit: Unit, function: Function, found: Diagnostics) -> None:
    if function.awaits and not function.is_async:
        message = f"`{function.name}` has an `await` but is not `async`"
        fix = "write `export default async function`"
        found.add(AWAIT_NOT_ASYNC, function.awaits[0].at, message, "`async`", "no `async`", fix)
    _block(function.body, "function", Values(unit, function, found))


def _block(block: Block, owner: str, values: Values) -> None:
    outer = len(values.types)
    returns = sealed = False
    for statement in block.statements:
        if sealed:
            message, fix = "this statement is never reached", "remove it, or move it up"
            values.found.add(STATEMENT_UNREACHABLE, statement.at, message, "`}`", "more", fix)
            break
        if isinstance(statement, Return):
            calls.check(statement.value, "return", values)
            returns = sealed = True
        elif isinstance(statement, If):
            values.condition(statement.condition)
            _block(statement.body, "`if` block", values)
        elif isinstance(statement, Await):
            calls.check(statement.work, "await" if statement.is_call else "text", values)
            answer = statement.answer
            clashes = answer.name in values.types or answer.type.kind == "string"
            values.types[answer.name] = None if clashes else answer.type
        else:
            returns, sealed = True, _switch(statement, values)
    if not returns:
        fix = "end it with `return` and a text in backticks, or a reference: `return @./next;`"
        message = f"this {owner} ends with no `return`"
        values.found.add(RETURN_MISSING, block.end, message, "`return`", "its end", fix)
    while len(values.types) > outer:
        values.types.popitem()


def _switch(switch: Switch, values: Values) -> bool:
    """Check a `switch`, and tell whether it covers its union."""
    type = values.type_of(switch.read)
    for _, body in switch.cases:
        _block(body, "`case`", values)
    if type and type.kind != "union":
        message = f"`{switch.read.written}` is not a union"
        fix = "switch on a union of tags; test a boolean with `if`"
        values.found.add(SWITCH_NOT_UNION, switch.read.at, message, "a union", spelled(type), fix)
    return type is not None and type.kind == "union" and _labels(switch, type, values)


def _labels(switch: Switch, union: Type, values: Values) -> bool:
    name = switch.read.written
    seen: dict[str, None] = {}
    for labels, _ in switch.cases:
        for label in labels:
            values.member(label, union, name)
            if label.value in seen:
                message = f'there is already a `case "{label.value}"`'
                values.found.add(CASE_REPEATED, label.at, message, "one", "two", "remove one")
            seen[str(label.value)] = None
    missing = [member for member in union.members if member not in seen]
    if missing:
        lacking = listed(missing, "and", '"')
        message = f"the `switch` on `{name}` has no `case` for {lacking}"
        fix = f'add `case "{missing[0]}":`, and so for each; there is no `default`'
        expected, actual = listed(union.members, "and", '"'), listed(seen, "and", '"')
        values.found.add(CASE_MISSING, switch.at, message, expected, actual, fix)
    return not missing
