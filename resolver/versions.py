"""Match versions against npm ranges. The library is slow to load, so it loads when needed."""

from functools import cache


@cache
def satisfies(version: str, wanted: str) -> bool:
    """Whether a version is in a range. No version is in a tag or in a malformed range."""
    if wanted in ("", "*", version):
        return True
    import nodesemver

    try:
        return bool(nodesemver.satisfies(version, wanted, loose=True))
    except ValueError:
        return False


@cache
def is_range(wanted: str) -> bool:
    """Whether a text is an npm range, as opposed to a tag such as `latest`."""
    import nodesemver

    return nodesemver.valid_range(wanted, loose=True) is not None
