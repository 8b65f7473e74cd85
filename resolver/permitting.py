"""The rules by which a policy refuses a program that is already there."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from resolver.binding import Copy
from resolver.findings import Fault, rule
from resolver.identity import without_credentials
from scopes.files import Unreadable

if TYPE_CHECKING:
    from resolver.policy import Denial, Policy

SOURCE_DENIED = rule("source-denied", "fail", "A policy forbids the source of a reached program.")
POLICY_INVALID = rule("policy-invalid", "fail", "A `policy.toml` in force cannot be read.")

UNNAMED = "local:"  # in a bundle, what stands for a source on its maker's machine


class Permits:
    """What the policies at some paths say of programs. With none, nothing is loaded."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths

    @property
    def unreadable(self) -> Unreadable | None:
        return self._policy if isinstance(self._policy, Unreadable) else None

    def denial(self, copy: Copy) -> "Denial | None":
        """A folder of the user's is allowed."""
        origin = copy.origin if self._paths else None
        if origin is None or origin.kind == "link":
            return None
        return self.of_release(origin.identity, copy.program.manifest.version)

    def of_release(self, identity: str, version: str | None) -> "Denial | None":
        """A folder inside a package is judged with that package."""
        policy = self._policy
        is_inner = identity.startswith("/") and "/node_modules/.pnpm/" in identity
        if (
            policy is None
            or isinstance(policy, Unreadable)
            or is_inner
            or identity.startswith(UNNAMED)
        ):
            return None
        return policy.of_release(identity, version)

    @cached_property
    def _policy(self) -> "Policy | Unreadable | None":
        if not self._paths:
            return None
        from resolver.policy import Policy

        try:
            return Policy(self._paths)
        except Unreadable as fault:
            return fault


def denied(identity: str, version: str | None, denial: "Denial", chain: Sequence[str]) -> Fault:
    """`chain` is the programs from the started one down to the forbidden one."""
    release = f"{without_credentials(identity)} {version or ''}".strip()
    reached = f"; it is reached by {' → @'.join(chain)}" if len(chain) > 1 else ""
    return Fault(
        SOURCE_DENIED,
        f"{release} is forbidden: {denial}{reached}",
        expected="a source that the policy allows",
        actual=release,
        fix="move to another release or source with `rein update` or `rein override`, or remove it",
    )


def invalid(fault: Unreadable) -> Fault:
    return Fault(
        POLICY_INVALID, str(fault), expected="a valid policy", actual=fault.reason, fix=fault.fix
    )
