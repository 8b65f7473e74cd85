"""Spellings of one source are one identity, and different sources never are."""

import random

import pytest

from resolver.identity import Source, identify, without_credentials


def identity(spec):
    return identify("lint", spec, "/repo/rein/npm").identity


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("^1.2", Source("npm", "npm:lint", "^1.2")),
        ("npm:@acme/lint@~2", Source("npm", "npm:@acme/lint", "~2")),
        ("Acme/Lint#feature/x", Source("git", "acme/lint", None, "feature/x")),
        ("github:acme/all#semver:^1&path:/a/", Source("git", "acme/all#path:/a", "^1")),
        ("gitlab:acme/Lint", Source("git", "gitlab.com/acme/Lint")),
        ("git+http://git.test:8080/a/b.git", Source("git", "git.test:8080/a/b")),
        ("git+file:///src/my%20lint/.git#v1", Source("git", "/src/my lint", None, "v1")),
        ("https://dev:pw@files.test/l.tgz", Source("tarball", "https://files.test/l.tgz")),
        ("link:../../vendor/lint", Source("link", "/repo/vendor/lint")),
        ("file:../../lint", Source("copy", "/repo/lint")),
        ("file:/lint.tgz", Source("tarball", "/lint.tgz")),
    ],
)
def test_a_spec_names_its_source(spec, expected):
    assert identify("lint", spec, "/repo/rein/npm") == expected


def spelling(chance, host, path):
    forms = ["git+https://{}/{}", "git+https://dev:pw@{}:443/{}", "git+ssh://git@{}/{}"]
    forms += ["git+ssh://git@{}:{}", "ssh://git@{}:22/{}", "git@{}:{}", "git://{}/{}"]
    if host == "github.com":
        forms += ["{1}", "github:{1}", "https://{}/{}"]
        path = chance.choice([path, path.upper()])
    ending = chance.choice(["", ".git"]) + chance.choice(["", "#main", "#semver:^1", "#a/b"])
    return chance.choice(forms).format(chance.choice([host, host.upper()]), path) + ending


def test_two_specs_share_an_identity_just_when_they_share_a_repository():
    chance = random.Random(1)
    repositories = [(h, p) for h in ("github.com", "git.test") for p in ("acme/a", "acme/b", "b/a")]
    for _ in range(2000):
        one, other = chance.choices(repositories, k=2)
        specs = spelling(chance, *one), spelling(chance, *other)
        assert (identity(specs[0]) == identity(specs[1])) == (one == other), specs


def test_credentials_are_dropped_and_ssh_users_kept():
    text = "https://token@a.test/x git+https://u:p@ss@a.test/y git+ssh://git:pw@a.test/z"
    assert without_credentials(text) == (
        "https://a.test/x git+https://a.test/y git+ssh://git@a.test/z"
    )
