"""Look at one function alone: its parameters, and where given values take it."""

from collections.abc import Mapping
from typing import Any

from reinpm.base.errors import listed
from reinpm.language.answers import Unfit, Value, accept, describe_parameter
from reinpm.language.evaluator import Budget, Frame, HandOff, Needs, Said
from reinpm.language.steps import StepError
from reinpm.language.units import Unit


def signature(unit: Unit) -> dict[str, Any]:
    """A function's name, description and every parameter."""
    inputs = [describe_parameter(field, unit) for field in (unit.parameters or {}).values()]
    return {"name": unit.name, "description": unit.description, "inputs": inputs}


def evaluate(unit: Unit, given: Mapping[str, object]) -> dict[str, Any]:
    """Run a function with these parameters and answers, and follow no call out of it."""
    values = _checked(unit, given)
    try:
        work, answer = Frame(unit, {}, lambda field: values.get(field.name), Budget()).run()
    except Needs as needs:
        return {"kind": "need_input", "input": describe_parameter(needs.field, unit)}
    if answer is None:
        return {"kind": "text", "value": work.text} if isinstance(work, Said) else _ref(work, unit)
    request = {"kind": "request", "response": describe_parameter(answer, unit)}
    if isinstance(work, Said):
        return {**request, "instruction": work.text}
    instruction = f"Run `{work.unit.label(unit)}`.\n\nThen answer `{answer.name}` with the result."
    return {**_ref(work, unit), **request, "instruction": instruction}


def _ref(hand_off: HandOff, caller: Unit) -> dict[str, Any]:
    return {
        "kind": "ref",
        "function": hand_off.unit.label(caller),
        "description": hand_off.unit.description,
        "inputs": signature(hand_off.unit)["inputs"],
        "arguments": hand_off.arguments,
    }


def _checked(unit: Unit, given: Mapping[str, object]) -> dict[str, Value]:
    awaits = unit.function.awaits if unit.function else ()
    fields = {**(unit.parameters or {}), **{each.answer.name: each.answer for each in awaits}}
    values = {}
    for name, value in given.items():
        if name not in fields:
            message = f"`{unit.name}` has no parameter or answer `{name}`; it has {listed(fields)}"
            raise StepError(message, key=name)
        try:
            values[name] = accept(value, fields[name], unit)
        except Unfit as unfit:
            raise StepError(f"`{name}` {unfit}", key=name) from None
    return values
