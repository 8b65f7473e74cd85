"""Turn what a failed pnpm printed into our own error: what failed, why, and what to type."""

import json
import re
from collections.abc import Iterator
from typing import Any

from reinpm.base import codes
from reinpm.base.errors import ReinError
from reinpm.system.process import Finished, timeout
from resolver.identity import without_credentials

STALE_LOCK = r"OUTDATED_LOCKFILE|NO_LOCKFILE|LOCKFILE_CONFIG_MISMATCH"
RELOCK = "run `rein install` without --frozen, and commit the lock file"

_PREAMBLE = (
    r"^\s*(Error:)?[\s\u00d7│╰─▶]*(ERR_PNPM_\w+)?\s*"
    r"(installing dependencies: |Failed to resolve dependency( tree)?: )*"
)
_SCRATCH_ALIAS = r"(?<!\S)source-\d+@(?=[a-z+]+:)"  # what a source is fetched as, to learn its name
_WAIT = "check the address and your network; if the server is only slow, raise REIN_TIMEOUT"

# What pnpm or git says, what that means, and the way out. The first match wins.
_CAUSES = (
    (r"ENOSPC|No space left|disk (is )?full|quota exceeded", "the disk is full", "free some space"),
    (r"EFBIG|File too large", "a file is over this process's size limit", "raise `ulimit -f`"),
    (
        r"EROFS|EACCES|Read-only file system|Permission denied \(os",
        "a folder cannot be written",
        "check the permissions of the scope and of pnpm's store",
    ),
    (
        r"TARBALL_INTEGRITY|integrity check|unexpected checksum",
        "a tarball does not match its integrity hash",
        "ask its author why it changed; if you trust the new one, `rein update` that program",
    ),
    (STALE_LOCK, "the lock file does not match package.json", RELOCK),
    (
        r"BROKEN_LOCKFILE|LOCKFILE_MISSING_DEPENDENCY|LOCKFILE_BREAKING_CHANGE",
        "the lock file cannot be used",
        "restore pnpm-lock.yaml from git, or delete it and run `rein install`",
    ),
    (
        r"invalid (package )?name|invalid alias|Missing package name",
        "a package.json has a name that is empty or not valid",
        "ask its author to mend that name",
    ),
    (
        r"(package\.json|add tarball .* to store): .*(\bJSON |JSON$|UTF-8|at line \d|an object)",
        "a package.json is not a JSON object in UTF-8",
        "ask its author to mend it, and to save it as UTF-8",
    ),
    (
        r"neither a gzip nor a tar|TAR archive",
        "it is not a tarball",
        "check the source; `npm pack` makes a tarball of a program",
    ),
    (r"NO_OFFLINE|offline mode", "it is not in pnpm's store", "try again without --offline"),
    (
        r"Host key verification failed",
        "ssh does not know the server's host key",
        "connect once with ssh to accept the key, or use an https source",
    ),
    (
        r"Permission denied \(publickey",
        "the server refused your ssh key",
        "load a key with `ssh-add`, or use an https source",
    ),
    (
        r"could not read (Username|Password)|Authentication failed|unable to get password",
        "git needs a password, or the repository does not exist",
        "check the address; for a private one, set up a git credential helper or use ssh",
    ),
    (
        r"(FETCH_|\bE)40[13]|(?<![\w:./-])40[13](?![\w./-])|Unauthorized|Forbidden",
        "the server refused access",
        "put a token for it in your .npmrc, or sign in with `npm login`",
    ),
    (
        r"NO_MATCHING_VERSION|No matching version|NO_MATURE|RELEASE_AGE",
        "no published version fits",
        "see its versions with `rein info`, and ask for one of those",
    ),
    (
        r"Could not resolve .* to a commit|did not match any|reference is not a tree",
        "the repository has no such branch, tag or commit",
        "check what follows `#`",
    ),
    (
        r"valid sub-directory|INVALID_PATH",
        "the repository has no such folder",
        "check what follows `#path:`",
    ),
    (
        r"not appear to be a git repo|repository .*not found",
        "there is no git repository there",
        "check the address",
    ),
    (
        r"(FETCH_|\bE)404|(?<![\w:./-])404(?![\w./-])",
        "the server does not have it",
        "check the spelling: a bare name is an npm package, `owner/repo` is on GitHub, and a"
        " folder starts with `./`",
    ),
    (
        r"FETCH_5\d\d|(?<![\w:./-])50[0-4](?![\w./-])",
        "the server failed",
        "try again later",
    ),
    (r"timed out|timeout|ETIMEDOUT", "the server did not answer", _WAIT),
    (
        r"ECONN|ENOTFOUND|EAI_AGAIN|error sending request|connect to|resolve host|unable to access",
        "the server cannot be reached",
        "check the address, your network and your proxy",
    ),
    (r"spawn git|`git` executable not found", "git cannot be run", "install git"),
    (
        r"not allowed in non-local package",
        "it binds a folder outside the package",
        "ask its author to bind a published source",
    ),
    (
        r"as it does not exist|ENOENT|No such file",
        "a local source is not there",
        "put it back, or `rein uninstall` the program that came from it",
    ),
    (
        r"unexpected argument|Unknown option",
        "pnpm does not know an option",
        "see `rein install --help`",
    ),
)


class PnpmFailure(ReinError):
    """pnpm failed. `said` is its own report, with its error code, for a caller that can recover."""

    def __init__(self, failed: str, why: str, hint: str | None, said: str = "") -> None:
        detail = "".join(f"\n  {line}" for line in _essence(said))
        super().__init__(codes.FETCH_FAILED, f"{failed}: {why}{detail}", hint)
        self.why, self.said = why, said

    def restated(self, failed: str) -> "PnpmFailure":
        """The same failure, of something that can be named more exactly."""
        return PnpmFailure(failed, self.why, self.hint, self.said)


def explain(failed: str, done: Finished) -> PnpmFailure:
    """The error for a run that did not succeed. `failed` is such as "cannot install lint"."""
    if done.code is None:
        asked = re.findall(r"\b(?:https?|ssh|git)://[^\s'\"]+|\b\w+@[\w.-]+:[^\s']+", _asked(done))
        said = without_secrets(f"asked {', '.join(dict.fromkeys(asked))}") if asked else ""
        return PnpmFailure(failed, no_answer(), _WAIT, said)
    if done.code < 0:
        return PnpmFailure(failed, f"pnpm was ended by signal {-done.code}", "try again")
    said = without_secrets(_report(done))
    words = re.sub(r"\w+://\S+", "", said)  # a package may be called `timeout`
    for pattern, why, hint in _CAUSES:
        if re.search(pattern, words, re.IGNORECASE | re.MULTILINE):
            return PnpmFailure(failed, why, hint, said)
    hint = "check the source; `rein doctor` checks pnpm and git"
    return PnpmFailure(failed, f"pnpm failed with exit code {done.code}", hint, said)


def no_answer() -> str:
    """Why a run was ended for its silence."""
    return f"no answer came for {timeout():g} s"


def without_secrets(text: str) -> str:
    """A tool's words, less every password and token, and every part of one."""
    text = re.sub(r"\b(Bearer|Basic) \S+", r"\1 [hidden]", without_credentials(text))
    text = re.sub(r"(?i)(_auth\w*|_password)\s*=\s*\S+", r"\1=[hidden]", text)
    return re.sub(r"(://[^\s?]*\?)[^\s\"']+", r"\1[hidden]", text)


def _events(done: Finished, mark: str) -> Iterator[dict[str, Any]]:
    for line in f"{done.stdout}\n{done.stderr}".splitlines():
        if line.startswith("{") and mark in line:
            try:
                yield json.loads(line)
            except ValueError:
                continue


def _asked(done: Finished) -> str:
    retried = [str(event.get("url", "")) for event in _events(done, "request-retry")]
    return " ".join([*retried, done.git_trace])


def _report(done: Finished) -> str:
    for event in _events(done, '"level":"error"'):
        error = event.get("err", event)
        package = event.get("package") or {}
        wanted = f"\nFailed to resolve {package['name']}@" if package.get("name") else ""
        return f"{event.get('code', '')} {error.get('message', '')}{wanted}"
    lines = f"{done.stderr}\n{done.stdout}".splitlines()
    return "\n".join(line for line in lines if not line.startswith(('{"time"', "npm warn")))


def _essence(said: str) -> list[str]:
    """The few lines of a report that tell a user something."""
    lines = (re.sub(_PREAMBLE, "", line).strip() for line in said.splitlines())
    echoes = ("Failed to resolve source-", "Please make sure", "and the repository exists")
    kept = [line for line in lines if line and not line.startswith(echoes) and line[-1] != "@"]
    return [re.sub(_SCRATCH_ALIAS, "", line)[:400] for line in kept[:4]]
