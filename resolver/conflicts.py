"""Check the calls between the programs of one run against each other."""

from collections.abc import Iterable, Iterator

from resolver.binding import Copy
from resolver.closure import Closure, Hop, entry_of
from resolver.findings import Fault, rule

NAME_CONFLICT = rule("name-conflict", "fail", "One run binds one local name to two identities.")
VERSION_SPLIT = rule("version-split", "review", "One run holds two versions of one identity.")
PRIVATE_CALL = rule(
    "private-call", "review", "A call goes into a folder of another program, past its entry."
)


def binding_faults(closure: Closure) -> Iterator[tuple[Hop, Fault]]:
    """What is wrong with each binding, at the first call that goes through it."""
    seen = set()
    for hop in closure.crossings:
        key = hop.caller.copy, hop.reference.program
        if hop.binding and hop.binding.fault and key not in seen:
            seen.add(key)
            yield hop, hop.binding.fault


def contested_names(closure: Closure) -> list[list[tuple[Hop, Copy]]]:
    """For each local name with several identities, all the calls to it."""
    by_name: dict[str, list[tuple[Hop, Copy]]] = {}
    for hop, copy in _calls(closure):
        by_name.setdefault(copy.program.name, []).append((hop, copy))
    return [
        calls
        for calls in by_name.values()
        if len({copy.identity for _, copy in calls}) > 1
        and len({copy.place for _, copy in calls}) > 1
    ]


def split_identities(closure: Closure) -> list[list[tuple[Hop, Copy]]]:
    """For each identity with several versions, all the calls to it."""
    by_identity: dict[str, list[tuple[Hop, Copy]]] = {}
    for hop, copy in _calls(closure):
        by_identity.setdefault(copy.identity, []).append((hop, copy))
    versions: dict[str, dict[str, str]] = {}
    for copy in closure.copies:
        versions.setdefault(copy.identity, {}).setdefault(copy.place, _version(copy))
    return [calls for key, calls in by_identity.items() if len(set(versions[key].values())) > 1]


def name_conflicts(closure: Closure) -> Iterator[tuple[Hop, Fault]]:
    for calls in contested_names(closure):
        first_hop, first = calls[0]
        name, first_caller = first.program.name, first_hop.caller.copy.program.name
        for hop, copy in _distinct((hop, copy, copy.identity) for hop, copy in calls)[1:]:
            caller = hop.caller.copy.program.name
            message = (
                f"`@{name}` has two meanings in one run: `{first_caller}` binds it to "
                f"{first.identity}, and `{caller}` to {copy.identity}"
            )
            fix = f"in `{first_caller}` or `{caller}`, bind and call it under another local name"
            yield (
                hop,
                Fault(
                    NAME_CONFLICT,
                    message,
                    expected=first.identity,
                    actual=copy.identity,
                    fix=fix,
                    subject=name,
                ),
            )


def version_splits(closure: Closure) -> Iterator[tuple[Hop, Fault]]:
    for calls in split_identities(closure):
        identity = calls[0][1].identity
        first = next(copy for copy in closure.copies if copy.identity == identity)
        one = _version(first)
        for hop, copy in _distinct((hop, copy, _version(copy)) for hop, copy in calls):
            if (other := _version(copy)) != one:
                caller = hop.caller.copy.program.name
                message = f"this run holds {identity} at {one}, and `{caller}` binds it at {other}"
                fix = "bring the bindings to ranges that one version fits"
                yield (
                    hop,
                    Fault(
                        VERSION_SPLIT,
                        message,
                        expected=one,
                        actual=other,
                        fix=fix,
                        subject=copy.program.name,
                    ),
                )


def private_calls(closure: Closure) -> Iterator[tuple[Hop, Fault]]:
    for hop, copy in _calls(closure):
        if hop.target and "/" in hop.target.name and hop.target != entry_of(copy):
            name = copy.program.name
            called = f"@{name}/{hop.target.name}"
            message = f"`{called}` is private to `{name}`, and any release may move it"
            fix = f"call `@{name}` or one of its top-level files"
            yield (
                hop,
                Fault(
                    PRIVATE_CALL,
                    message,
                    expected="a public function",
                    actual=called,
                    fix=fix,
                    subject=name,
                ),
            )


def _calls(closure: Closure) -> Iterator[tuple[Hop, Copy]]:
    for hop in closure.crossings:
        if hop.target and not hop.is_local:
            yield hop, hop.target.copy


def _distinct(calls: Iterable[tuple[Hop, Copy, str]]) -> list[tuple[Hop, Copy]]:
    firsts: dict[str, tuple[Hop, Copy]] = {}
    for hop, copy, key in calls:
        firsts.setdefault(key, (hop, copy))
    return list(firsts.values())


def _version(copy: Copy) -> str:
    return copy.program.manifest.version or (copy.source and copy.source.ref) or "no version"
