"""Check the calls between the programs of one run against each other."""

from collections.abc import Iterable, Iterator

from resolver.binding import Copy
from resolver.closure import Closure, Link, entry_of
from resolver.findings import Fault, rule

NAME_CONFLICT = rule("name-conflict", "fail", "One run binds one local name to two identities.")
VERSION_SPLIT = rule("version-split", "review", "One run holds two versions of one identity.")
PRIVATE_CALL = rule(
    "private-call", "review", "A call goes into a folder of another program, past its entry."
)


def binding_faults(closure: Closure) -> Iterator[tuple[Link, Fault]]:
    """What is wrong with each binding, at the first call that goes through it."""
    seen = set()
    for link in closure.crossings:
        key = link.caller.copy, link.reference.program
        if link.binding and link.binding.fault and key not in seen:
            seen.add(key)
            yield link, link.binding.fault


def contested_names(closure: Closure) -> list[list[tuple[Link, Copy]]]:
    """For each local name with several identities, all the calls to it."""
    by_name: dict[str, list[tuple[Link, Copy]]] = {}
    for link, copy in _calls(closure):
        by_name.setdefault(copy.program.name, []).append((link, copy))
    return [
        calls
        for calls in by_name.values()
        if len({copy.identity for _, copy in calls}) > 1
        and len({copy.place for _, copy in calls}) > 1
    ]


def split_identities(closure: Closure) -> list[list[tuple[Link, Copy]]]:
    """For each identity with several versions, all the calls to it."""
    by_identity: dict[str, list[tuple[Link, Copy]]] = {}
    for link, copy in _calls(closure):
        by_identity.setdefault(copy.identity, []).append((link, copy))
    versions: dict[str, dict[str, str]] = {}
    for copy in closure.copies:
        versions.setdefault(copy.identity, {}).setdefault(copy.place, _version(copy))
    return [calls for key, calls in by_identity.items() if len(set(versions[key].values())) > 1]


def name_conflicts(closure: Closure) -> Iterator[tuple[Link, Fault]]:
    for calls in contested_names(closure):
        first_link, first = calls[0]
        name, first_caller = first.program.name, first_link.caller.copy.program.name
        for link, copy in _distinct((link, copy, copy.identity) for link, copy in calls)[1:]:
            caller = link.caller.copy.program.name
            message = (
                f"`@{name}` has two meanings in one run: `{first_caller}` binds it to "
                f"{first.identity}, and `{caller}` to {copy.identity}"
            )
            fix = f"in `{first_caller}` or `{caller}`, bind and call it under another local name"
            yield link, Fault(NAME_CONFLICT, message, first.identity, copy.identity, fix, name)


def version_splits(closure: Closure) -> Iterator[tuple[Link, Fault]]:
    for calls in split_identities(closure):
        identity = calls[0][1].identity
        first = next(copy for copy in closure.copies if copy.identity == identity)
        one = _version(first)
        for link, copy in _distinct((link, copy, _version(copy)) for link, copy in calls):
            if (other := _version(copy)) != one:
                caller = link.caller.copy.program.name
                message = f"this run holds {identity} at {one}, and `{caller}` binds it at {other}"
                fix = "bring the bindings to ranges that one version fits"
                yield link, Fault(VERSION_SPLIT, message, one, other, fix, copy.program.name)


def private_calls(closure: Closure) -> Iterator[tuple[Link, Fault]]:
    for link, copy in _calls(closure):
        if link.target and "/" in link.target.name and link.target != entry_of(copy):
            name = copy.program.name
            called = f"@{name}/{link.target.name}"
            message = f"`{called}` is private to `{name}`, and any release may move it"
            fix = f"call `@{name}` or one of its top-level files"
            yield link, Fault(PRIVATE_CALL, message, "a public function", called, fix, name)


def _calls(closure: Closure) -> Iterator[tuple[Link, Copy]]:
    for link in closure.crossings:
        if link.target and not link.is_local:
            yield link, link.target.copy


def _distinct(calls: Iterable[tuple[Link, Copy, str]]) -> list[tuple[Link, Copy]]:
    firsts: dict[str, tuple[Link, Copy]] = {}
    for link, copy, key in calls:
        firsts.setdefault(key, (link, copy))
    return list(firsts.values())


def _version(copy: Copy) -> str:
    return copy.program.manifest.version or (copy.source and copy.source.ref) or "no version"
