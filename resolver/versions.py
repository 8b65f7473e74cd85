"""Match versions against npm ranges."""

from functools import cache


@cache
def satisfies(version: str, wanted: str) -> bool:
    """Whether a version is in a range. `latest` takes any; another tag or a bad range, none."""
    if wanted in ("", "*", "latest") or (version and wanted.lstrip("^~") == version):
        return True
    import nodesemver  # slow to load, and the ranges above are most of those in use

    try:
        return bool(nodesemver.satisfies(version, wanted, loose=True))
    except ValueError:
        return False
