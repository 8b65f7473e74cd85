"""`rein config`"""

import pytest


@pytest.fixture
def file(world):
    return world.write(world.home / ".config/rein", {}) / "config.toml"


def test_a_setting_is_set_read_listed_and_unset(world, file):
    world.rein("config", "get", "pnpm").refused("is not set")
    world.rein("config", "set", "pnpm", "./tools/my pnpm").ok()
    path = f"{world.project}/tools/my pnpm"
    assert file.read_text() == f'version = 1\npnpm = "{path}"\n'
    assert world.rein("config", "get", "pnpm").ok().stdout == f"{path}\n"
    assert world.rein("config", "list").ok().stdout == f"pnpm = {path}\n"
    world.rein("config", "unset", "pnpm").ok()
    assert world.rein("config", "list", "--json").ok().json == {}


@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_all_but_the_value_stays_as_it_was_saved(world, file, mark, end):
    def saved(line):
        return (mark + f"# Настройки\n{line}\n[later]\nx = 1\n".replace("\n", end)).encode()

    kept = world.write("dotfiles", {"rein.toml": saved('pnpm = "old"  # pinned\n')}) / "rein.toml"
    kept.chmod(0o600)
    file.symlink_to(kept)
    world.rein("config", "set", "pnpm", "new").ok()
    assert kept.read_bytes() == saved('pnpm = "new"  # pinned\n')
    world.rein("config", "unset", "pnpm").ok()
    assert kept.read_bytes() == saved("")
    world.rein("config", "set", "pnpm", "again").ok()
    assert world.rein("config", "get", "pnpm").stdout == "again\n"
    assert file.is_symlink()
    assert kept.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (b'# mine\npnpm = "open\n', "line 2"),
        ('pnpm = "x"'.encode("utf-16"), "save it as UTF-8"),
        (b"version = 2", "upgrade rein"),
    ],
)
def test_a_broken_file_is_named_and_left_alone(world, file, content, told):
    file.write_bytes(content)
    for args in (["list"], ["get", "pnpm"], ["set", "pnpm", "x"], ["unset", "pnpm"]):
        world.rein("config", *args).refused(file, told)
    assert file.read_bytes() == content


def test_an_unknown_key_or_an_empty_value_writes_nothing(world, file):
    world.rein("config", "set", "pnmp", "x").refused("did you mean `pnpm`?")
    world.rein("config", "set", "pnpm", "").refused("rein config unset pnpm")
    assert not file.exists()


def test_a_file_that_cannot_be_written_is_named(world):
    blocked = world.write("blocked", {"file": ""}) / "file"
    result = world.rein("config", "set", "pnpm", "x", env={"XDG_CONFIG_HOME": blocked})
    result.refused(f"cannot write {blocked}/rein/config.toml", "XDG_CONFIG_HOME")
