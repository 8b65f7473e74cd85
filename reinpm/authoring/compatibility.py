"""Hold a release to semantic versioning: `^` must never take a user across a break."""

from collections.abc import Callable, Sequence

from reinpm.analysis.surface import Surface, SurfaceChange, breaks, changes
from reinpm.base import codes
from reinpm.base.errors import ReinError, counted
from resolver.versions import caret_neighbours, is_version, next_free, next_line
from scopes.catalog import Program


def version_of(program: Program) -> str:
    """The version that a program is to be released as."""
    version = program.manifest.version
    if version is None or not is_version(version):
        fault = "has no version" if version is None else f"has the version `{version}`"
        hint = 'put one such as "version": "1.0.0" or "1.0.0-beta.1" in package.json'
        raise ReinError(codes.NOT_PUBLISHABLE, f"cannot publish: `{program.name}` {fault}", hint)
    return version


def check_is_new(name: str, version: str, published: Sequence[str]) -> None:
    if version in published:
        hint = f'set "version" in package.json to {next_free(version, published)} or later'
        raise ReinError(codes.VERSION_TAKEN, f"{name} {version} is already published", hint)


def enforce(
    name: str,
    version: str,
    surface: Surface,
    published: Sequence[str],
    surface_at: Callable[[str], Surface | None],
) -> list[SurfaceChange]:
    """Refuse a version that hides a break. Returns the changes since the release before it."""
    earlier, later = caret_neighbours(version, published)
    if not (earlier or later):
        return []
    way_out = f'set "version" in package.json to {next_line(published)}'

    def read(release: str | None) -> Surface | None:
        try:
            return surface_at(release) if release else None
        except ReinError as error:
            message = f"cannot compare {name} {version} with {release}: {error.message}"
            raise ReinError(error.code, message, f"{error.hint}; or {way_out}") from None

    def refuse(old: str, new: str, found: Sequence[str]) -> ReinError:
        lines = "".join(f"\n  {text}" for text in found)
        return ReinError(
            codes.BREAKING_CHANGE,
            f"cannot publish {name} {version}: `^{old}` would take {new}, "
            f"across {counted(len(found), 'breaking change')}\n{lines}\n",
            f"{way_out}, or undo the change",
        )

    before, after = read(earlier), read(later)
    if earlier and before and (found := breaks(before, surface)):
        raise refuse(earlier, version, found)
    # What a back-port adds must still be there in the release that follows it.
    if later and after and (found := breaks(surface, after)):
        raise refuse(version, later, found)
    return changes(before, surface) if before else []
