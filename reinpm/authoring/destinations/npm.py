"""Release a program to an npm registry: the very tarball that was checked."""

import os
import re
import tarfile
from typing import Any, NamedTuple

from reinpm.authoring.package import read_package
from reinpm.authoring.repository import Repository
from reinpm.base import codes
from reinpm.base.errors import ReinError
from reinpm.pnpm.driver import Pnpm
from reinpm.pnpm.failures import NOT_PUBLISHED, Cause, PnpmFailure
from reinpm.registry import npm
from reinpm.registry.sources import SourceRequest, parse_source
from resolver.identity import identify, without_credentials
from resolver.versions import is_prerelease, ordered
from scopes.catalog import Program
from scopes.locations import repository_root

_CAUSES = {
    r"\bE?OTP\b|one-time pass": Cause(
        codes.ACCESS_DENIED, "it takes a one-time password", "give it with --otp CODE"
    ),
    r"\bE?402\b": Cause(
        codes.ACCESS_DENIED, "a private package must be paid for", "add --access public"
    ),
    r"\bE?409\b|publish over": Cause(
        codes.VERSION_TAKEN, "that version is taken", 'raise "version" in package.json'
    ),
    r"ENEEDAUTH|\bE?404\b": Cause(
        codes.ACCESS_DENIED, "you may not publish that name", "sign in with `npm login`"
    ),
}


class NpmOptions(NamedTuple):
    """As `npm publish` has them. The first two may be in `publishConfig` instead."""

    tag: str | None = None
    access: str | None = None
    otp: str | None = None


class NpmRegistry:
    push: str | None = None

    def __init__(
        self, program: Program, version: str, pnpm: Pnpm, options: NpmOptions, dry_run: bool
    ) -> None:
        package = read_package(program) or {}
        self.name = _package_name(package)
        self._program, self._version, self._pnpm = program, version, pnpm
        self._check_tree(dry_run)
        if not npm.has_keyword(package):
            pnpm.reporter.notice('`rein search` needs "keywords": ["rein-program"] to find it')
        settings = _publish_config(package)
        pnpm.in_force.check_address(settings.get("registry", ""), '"publishConfig" in package.json')
        self._where = self._registry_options(settings.get("registry"))
        address = settings.get("registry") or npm.registry_address(pnpm, self.name)
        self.registry: str | None = without_credentials(address)
        there = self._published()
        self.versions = there.versions
        self.tag = options.tag or settings.get("tag") or _tag_for(version, there.tags.get("latest"))
        chosen = options._replace(tag=self.tag, access=options.access or settings.get("access"))
        self._options = [f"--{key}={value}" for key, value in chosen._asdict().items() if value]

    def request_for(self, version: str) -> SourceRequest:
        # By its address, since its dependencies need not be on the registry that it goes to.
        url = npm.tarball_of(self._pnpm, self.name, version, *self._where)
        return SourceRequest(f"{self.name} {version}", url, identify("", url, "/"))

    def pack(self, scratch: str) -> SourceRequest:
        self._pnpm.reporter.progress(f"packing {self.name}")
        self._pnpm.pack(self._program.path, scratch, f"cannot pack {self.name}")
        (plain,) = os.listdir(scratch)
        self._tarball = f"{scratch}/release.tgz"
        _with_run_bits(f"{scratch}/{plain}", self._program.path, self._tarball)
        return parse_source(self._tarball, scratch)._replace(shown=f"{self.name} {self._version}")

    def release(self) -> None:
        shown = f"{self.name} {self._version}"
        self._pnpm.reporter.progress(f"publishing {shown}")
        args = ["publish", self._tarball, "--no-git-checks", *self._options, *self._where]
        try:
            npm.run_apart(self._pnpm, args, f"cannot publish {shown}")
        except PnpmFailure as failure:
            raise _explained(failure, f"cannot publish {shown}") from None

    def _check_tree(self, dry_run: bool) -> None:
        """A program that git does not track yet has no commit to differ from."""
        root = repository_root(self._program.path)
        if root and (repository := Repository(root, self._program.path)).tracks_program():
            try:
                repository.check_clean()
            except ReinError:
                if not dry_run:
                    raise
                self._pnpm.reporter.notice("commit your changes before you publish")

    def _registry_options(self, address: str | None) -> list[str]:
        scope = self.name.rpartition("/")[0]
        keys = ["registry", *[f"config.{scope}:registry"] * bool(scope)]
        return [f"--{key}={address}" for key in keys if address]

    def _published(self) -> npm.Published:
        self._pnpm.reporter.progress(f"looking up {self.name}")
        try:
            return npm.published(self._pnpm, self.name, *self._where)
        except PnpmFailure as failure:
            if failure.code == NOT_PUBLISHED:
                return npm.Published([], {})
            raise


def _package_name(package: dict[str, Any]) -> str:
    name = package.get("name") or ""
    if package.get("private"):
        raise ReinError(
            codes.NOT_PUBLISHABLE,
            'cannot publish: package.json says "private"',
            "remove that, or use --git",
        )
    if not re.fullmatch(npm.PACKAGE_NAME, name, re.ASCII) or name != name.lower():
        fault = f"npm does not take the name `{name}`" if name else "package.json has no name"
        raise ReinError(
            codes.NOT_PUBLISHABLE,
            f"cannot publish: {fault}",
            'write one such as "name": "@acme/sign-off"',
        )
    return name


def _publish_config(package: dict[str, Any]) -> dict[str, str]:
    settings = package.get("publishConfig") or {}
    if isinstance(settings, dict):
        read = {key: settings[key] for key in ("registry", "tag", "access") if key in settings}
        if all(isinstance(value, str) for value in read.values()):
            return read
    hint = 'write it as in "publishConfig": {"access": "public"}'
    raise ReinError(
        codes.NOT_PUBLISHABLE,
        'cannot publish: "publishConfig" in package.json cannot be read',
        hint,
    )


def _tag_for(version: str, latest: str | None) -> str:
    """`latest` is what a bare name installs, so neither a prerelease nor a back-port takes it."""
    if is_prerelease(version):
        return "next"
    if latest and not is_prerelease(latest) and ordered([latest, version])[-1] != version:
        return f"release-{version.rpartition('.')[0]}"
    return "latest"


def _with_run_bits(tarball: str, folder: str, target: str) -> None:
    """Copy a tarball. pnpm packs a script without its run bit, unless it is a `bin`."""
    with tarfile.open(tarball) as plain, tarfile.open(target, "w:gz") as mended:
        for member in plain:
            original = f"{folder}/{member.name.partition('/')[2]}"
            if os.path.isfile(original) and os.stat(original).st_mode & 0o100:
                member.mode = 0o755
            mended.addfile(member, plain.extractfile(member))


def _explained(failure: PnpmFailure, failed: str) -> PnpmFailure:
    cause = next((cause for sign, cause in _CAUSES.items() if re.search(sign, failure.said)), None)
    return (
        PnpmFailure(failed, cause.why, cause.hint, failure.said, cause.code) if cause else failure
    )
