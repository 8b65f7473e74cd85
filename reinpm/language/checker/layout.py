"""The review rules that look at a whole program: which function reaches which, and from where."""

from collections.abc import Iterator, Mapping
from posixpath import dirname

from reinpm.language.tree import STRUCT_SUFFIX
from reinpm.language.units import Unit
from resolver.findings import Diagnostic, Fault, rule
from scopes.walks import backward, reachable

FUNCTION_UNREACHABLE = rule("function-unreachable", "review", "The entry cannot reach a function.")
FUNCTION_MISPLACED = rule(
    "function-misplaced", "review", "A function with one caller is not in that caller's folder."
)


def check(entry: Unit, units: Mapping[str, Unit]) -> Iterator[tuple[Unit, Diagnostic]]:
    """The diagnostics of a program with these files."""
    callees = {unit: _callees(unit, units) for unit in units.values()}
    callers_of = backward(callees, callees.__getitem__)
    reached = set(reachable([entry], callees.__getitem__))
    for unit in units.values():
        if unit is entry or unit.function is None or unit.name.endswith(STRUCT_SUFFIX):
            continue
        if unit not in reached:
            message = f"the entry cannot reach `{unit.name}`"
            fix = "call it, or delete the file"
            unreachable = Fault(
                FUNCTION_UNREACHABLE, message, expected="a call", actual="none", fix=fix
            )
            yield unit, Diagnostic(unit.function.head, unreachable)
            continue
        caller, *others = callers_of(unit)
        if not others and (fault := _misplaced(unit, caller, entry, units)):
            yield unit, Diagnostic(unit.function.head, fault)


def _callees(unit: Unit, units: Mapping[str, Unit]) -> list[Unit]:
    linked = (unit.follow(ref) for ref in (unit.file.references if unit.file else ()))
    own = (callee for callee in linked if callee and units.get(callee.name) is callee)
    return [callee for callee in dict.fromkeys(own) if callee is not unit]


def _misplaced(unit: Unit, caller: Unit, entry: Unit, units: Mapping[str, Unit]) -> Fault | None:
    folder, _, leaf = unit.name.rpartition("/")
    if caller is entry and folder == dirname(entry.name):
        return None
    wanted = leaf if caller is entry else f"{caller.name}/{leaf}"
    # A main.rein would turn the folder into another program, and `target` is never read.
    if wanted in units or leaf == "main" or f"/{wanted}".endswith(f"/target/{leaf}"):
        return None
    return Fault(
        FUNCTION_MISPLACED,
        f"only `{caller.name}` calls `{unit.name}`, so it belongs at {wanted}.rein; "
        "a move changes its answer keys",
        expected=f"{wanted}.rein",
        actual=f"{unit.name}.rein",
        fix=f"run `rein mv {unit.name} {wanted}`, which also mends the references",
        replacement=wanted,
    )
