"""How large a fetched package may be."""

from reinpm.base import codes
from reinpm.base.errors import ReinError

MAX_PACKAGE_BYTES = 256 << 20
MAX_PACKAGE_FILES = 20_000


def too_large(shown: str, what: str) -> ReinError:
    """The refusal of a package. `what` is the limit that it is past, such as "20,000 files"."""
    message = f"{shown} is over the limit of {what} for one package"
    return ReinError(codes.LIMIT_EXCEEDED, message, "ask its author to ship only what it needs")
