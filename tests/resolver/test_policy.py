"""What a `policy.toml` means, and that one which is not understood refuses."""

import json
import random
from fnmatch import fnmatchcase

import pytest

from resolver.policy import Policy
from scopes.files import Unreadable
from tests.world import saying
from tests.world.in_process import rules


def policy(folder, text):
    (folder / "policy.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return Policy([f"{folder}/policy.toml"])


@pytest.mark.parametrize(
    ("pattern", "covered", "other"),
    [
        ("npm:@acme/*", "npm:@acme/notify", "npm:@acme-x/notify"),
        ("@acme/*", "npm:@acme/notify", "acme/notify"),
        ("notify", "npm:notify", "npm:@acme/notify"),
        ("acme/*", "acme/skills#path:/a/b", "npm:@acme/notify"),
        ("Acme/Skills", "acme/skills#path:/a", "acme/skills-2"),
        ("acme/skills#path:/a", "acme/skills#path:/a/b", "acme/skills#path:/ab"),
        ("github:*", "acme/triage", "npm:triage"),
        ("github.com/acme/*", "acme/triage", "gitlab.com/acme/triage"),
        ("https://github.com/acme/triage.git", "acme/triage", "acme/other"),
        ("git@git.acme.test:team/*", "git.acme.test/team/a/b", "git.acme.test/other/a"),
        ("git.acme.test:8443/*", "git.acme.test:8443/a", "git.acme.test/a"),
        ("https://files.acme.test/*", "https://files.acme.test/a.tgz", "https://x.test/a.tgz"),
        ("/srv/git/*", "/srv/git/a#path:/b", "/srv/gitx"),
        ("git+file:///srv/a", "/srv/a", "/srv/ab"),
        ("*notify*", "npm:@acme/notify-2", "npm:tell"),
    ],
)
def test_a_pattern_covers_the_same_identities_in_both_lists(tmp_path, pattern, covered, other):
    allowing = policy(tmp_path, f'allow = ["{pattern}"]')
    assert not allowing.of_source(covered)
    assert allowing.of_source(other)
    denying = policy(tmp_path, f'allow = ["*"]\ndeny = ["{pattern}"]')
    assert denying.of_source(covered)
    assert not denying.of_source(other)


@pytest.mark.parametrize(
    ("span", "denied", "left"),
    [
        ("1.1.0", "1.1.0", "1.1.1"),
        ("v1.1.0", "1.1.0", "1.1.0-rc.1"),
        ("1.1", "1.1.7", "1.2.0"),
        ("<2", "1.5.0-beta.1", "2.0.0"),
        (">=1.1.0 <1.3.0 || 2.x", "2.4.0", "1.3.0"),
        ("1.0.0 - 1.2.0", "1.2.0", None),
    ],
)
def test_a_range_denies_its_versions_and_not_the_source(tmp_path, span, denied, left):
    found = policy(tmp_path, f'deny = ["npm:@acme/notify@{span}"]')
    assert not found.of_source("npm:@acme/notify")
    assert found.of_release("npm:@acme/notify", denied)
    assert not found.of_release("npm:@acme/notify", left)


def test_no_list_allows_all_and_an_empty_one_nothing(tmp_path):
    assert not policy(tmp_path, "version = 1").of_release("npm:a", "1.0.0")
    assert policy(tmp_path, "allow = []").of_source("npm:a")
    assert policy(tmp_path, "registries = []").of_registry("https://npm.acme.test/")


def test_a_relative_path_is_read_from_the_policys_folder(tmp_path):
    assert not policy(tmp_path, 'allow = ["../vendor/*"]').of_source(
        f"{tmp_path.parent}/vendor/a.tgz"
    )


def test_a_registry_is_matched_by_whole_names(tmp_path):
    found = policy(tmp_path, 'registries = ["https://NPM.acme.test:443/ours"]')
    assert not found.of_registry("https://npm.acme.test/ours/")
    for path in (".evil.test/ours/", "/ours-2/", "/ours/../theirs/", "/"):
        assert found.of_registry(f"https://npm.acme.test{path}")


def test_a_star_matches_as_it_does_in_a_shell_that_knows_no_slash(tmp_path):
    chance = random.Random(17)
    for _ in range(150):
        glob = "".join(chance.choices("ab/*", k=chance.randint(1, 6))).rstrip("/") or "*"
        found = policy(tmp_path, f"deny = {json.dumps([f'npm:{glob}'])}")
        for name in ("".join(chance.choices("ab/", k=chance.randint(1, 6))) for _ in range(20)):
            assert bool(found.of_source(f"npm:{name}")) == fnmatchcase(name, glob), (glob, name)


def test_it_is_read_as_windows_saves_it(tmp_path):
    found = policy(tmp_path, '\ufeffdeny = [" npm:a "]\r\nmin-release-age = "36h"\r\n')
    assert found.of_source("npm:a")
    assert found.most_patient.min_age == 36 * 60


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("deny = [", "not valid TOML"),
        ("<<<<<<< a\ndeny = []\n=======\n>>>>>>> b\n", "merge conflict"),
        ('deny = ["a"]'.encode("utf-16"), "UTF-8"),
        ("version = 2", "format version 2"),
        ("version = true", "`version`"),
        ("Deny = []", "unknown key `Deny`"),
        ("[policy]\ndeny = []", "unknown key `policy`"),
        ('deny = "npm:a"', "no list"),
        ("allow = [1]", "no list"),
        ('deny = [""]', "no identity"),
        ('deny = ["npm:a, npm:b"]', "no identity"),
        ('deny = ["npm:a@latest"]', "no identity"),
        ('deny = ["npm:a@1,1.0"]', "no identity"),
        ('deny = ["@acme"]', "no identity"),
        ('deny = ["npm:@acme/"]', "no identity"),
        ('deny = ["git.acme.test/team/"]', "no identity"),
        ('deny = ["acme/a#v1.1.0"]', "no identity"),
        ('registries = ["npm.acme.test"]', "no address"),
        ("min-release-age = 3", "no duration"),
        ('min-release-age = "-3d"', "no duration"),
    ],
)
def test_what_is_not_understood_is_refused(tmp_path, text, cause):
    with pytest.raises(Unreadable, match=cause):
        policy(tmp_path, text)


@pytest.mark.parametrize("kind", ["text", "folder", "link"])
def test_an_unreadable_policy_stops_even_a_folder_program(tmp_path, kind):
    path = tmp_path / "policy.toml"
    {
        "text": lambda: path.write_text("deny = ["),
        "folder": path.mkdir,
        "link": lambda: path.symlink_to("gone"),
    }[kind]()
    assert rules(tmp_path, {"main.rein": saying("Go.")}) == ["policy-invalid"]


def test_a_folder_program_runs_though_nothing_is_allowed(tmp_path):
    policy(tmp_path, "allow = []")
    assert rules(tmp_path, {"main.rein": saying("Go.")}) == []
