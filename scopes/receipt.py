"""Read the receipt that `rein` leaves in a scope: what it installed, and from which files."""

from scopes.locations import Scope


def installed_programs(scope: Scope) -> frozenset[str]:
    """The names that were programs when `rein` last changed the scope; none without a receipt."""
    return frozenset()


def drifted_programs(scope: Scope) -> frozenset[str]:
    """The names whose installed copies are not what the committed files now name."""
    return frozenset()
