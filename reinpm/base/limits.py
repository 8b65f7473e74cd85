"""How large a fetched package may be."""

from reinpm.base import codes
from reinpm.base.errors import ReinError

MAX_PACKAGE_BYTES = 256 << 20
MAX_PACKAGE_FILES = 20_000


def too_large(shown: str, what: str) -> ReinError:
    """The refusal of a package. `what` is the limit that it is past, such as "20,000 files"."""
    message = f"{shown} is over the limit of {what} for one package"
    return ReinError(codes.LIMIT_EXCEEDED, message, "ask its author to ship only what it needs")


def check_package_size(shown: str, files: int, size: int) -> None:
    """Refuse a package of so many files, and bytes in all, if that is past a limit."""
    if files > MAX_PACKAGE_FILES:
        raise too_large(shown, f"{MAX_PACKAGE_FILES:,} files")
    if size > MAX_PACKAGE_BYTES:
        raise too_large(shown, f"{MAX_PACKAGE_BYTES >> 20} MiB")
