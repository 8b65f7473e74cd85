"""Keep the git that pnpm starts from prompting, converting files, or changing transport."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from reinpm.system.git import users_settings
from reinpm.system.process import timeout
from resolver.identity import HOST_SHORTCUTS

# What git tells a hook about the user's repository. In a fetch, git would write there.
_HOOK_VARIABLES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"),
    *("GIT_PREFIX", "GIT_NAMESPACE", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_REPLACE_REF_BASE"),
)
_SETTINGS = (
    ("core.autocrlf", "false"),
    ("core.eol", "lf"),
    ("core.attributesFile", os.devnull),
    # A relative hooks path of the user's would run the fetched repository's own hooks.
    ("core.hooksPath", os.devnull),
    ("protocol.ext.allow", "never"),
)
_HOSTED = r"(?:git\+)?(https|ssh)://(?:[^/@]*@)?([^/:]+)[/:]([^#]+?)(?:\.git)?/?(?:#.*)?"


class Credential(NamedTuple):
    """A user and password typed in a URL. It serves one command, and is stored nowhere."""

    origin: str  # such as `https://git.acme.test`
    basic: str  # as an `Authorization: Basic` header has it


class Git:
    """The user's git, as pnpm is to start it."""

    def __init__(self, credentials: Iterable[Credential]) -> None:
        self._headers = [
            (f"http.{origin}/.extraHeader", f"Authorization: Basic {basic}")
            for origin, basic in credentials
        ]

    def environment(self, base: Mapping[str, str], specs: Iterable[str]) -> dict[str, str]:
        """The variables under which git fetches the sources in `specs`."""
        variables = {key: value for key, value in base.items() if key not in _HOOK_VARIABLES}
        variables |= {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"}
        if "GIT_SSH" not in base or "GIT_SSH_COMMAND" in base:
            ssh = base.get("GIT_SSH_COMMAND") or dict(self._users).get("core.sshcommand", "ssh")
            if os.path.basename(ssh.partition(" ")[0]) == "ssh":
                ssh += f" -o BatchMode=yes -o ConnectTimeout={max(1, round(timeout() / 2))}"
            variables["GIT_SSH_COMMAND"] = ssh
        settings = [*_SETTINGS, *self._headers]
        for typed, others in _transports(specs).items():
            settings += [(f"url.{self._rewritten(typed)}.insteadOf", other) for other in others]
        first = int(base.get("GIT_CONFIG_COUNT") or 0)
        for number, (key, value) in enumerate(settings, first):
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return variables | {"GIT_CONFIG_COUNT": str(first + len(settings))}

    @cached_property
    def _users(self) -> list[tuple[str, str]]:
        """The settings of the user's that ours would hide."""
        keys = r"^(core\.sshcommand|url\..*\.insteadof)$"
        return users_settings(keys)

    def _rewritten(self, url: str) -> str:
        """A URL under the user's own `insteadOf`, since git rewrites a URL only once."""
        rules = [
            (old, key) for key, old in self._users if key[:4] == "url." and url.startswith(old)
        ]
        if not rules:
            return url
        old, key = max(rules, key=lambda rule: len(rule[0]))
        return key.removeprefix("url.").removesuffix(".insteadof") + url.removeprefix(old)


def locked_as_typed(lock: str, specs: Iterable[str]) -> str:
    """A lock file's text, less the ssh addresses that pnpm 10 gives to sources typed as https."""
    for typed, others in _transports(specs).items():
        if typed.startswith("https:"):
            for other in others:
                lock = lock.replace(f"repo: {other},", f"repo: {typed},")
                lock = lock.replace(f"git+{other}#", f"git+{typed}#")
                lock = lock.replace(f"git+https://{other}#", f"git+{typed}#")
    return lock


def remote_url(spec: str) -> str:
    """The address that git itself takes for a git source's spec."""
    address = spec.partition("#")[0].removeprefix("git+")
    scheme, colon, path = address.partition(":")
    if not colon or scheme in HOST_SHORTCUTS:
        host = HOST_SHORTCUTS[scheme if colon else "github"]
        return f"https://{host}/{(path or address).removesuffix('.git')}.git"
    return re.sub(r"^(ssh://[^/:]+):(?!\d+/)/?", r"\1/", address)


def _transports(specs: Iterable[str]) -> dict[str, list[str]]:
    """For the hosts where pnpm picks a transport itself: each typed address, and its others."""
    found: dict[str, list[str]] = {}
    for spec in specs:
        hosted = re.fullmatch(_HOSTED, spec) if ":///" not in spec else None
        if hosted and hosted[2].lower() in HOST_SHORTCUTS.values():
            transport, host, path = hosted.groups()
            https, ssh = f"https://{host}/{path}.git", f"git@{host}:{path}.git"
            urls = [f"ssh://git@{host}/{path}.git", f"git+ssh://git@{host}/{path}.git"]
            found |= {https: [ssh, *urls]} if transport == "https" else {ssh: [https]}
    return found
