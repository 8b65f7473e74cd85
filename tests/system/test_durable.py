"""A file is flushed before it gets its name, and its folder after."""

import os

import pytest

from reinpm.system import durable
from reinpm.system.saving import save_text


@pytest.fixture
def events(monkeypatch):
    """The flushes, by inode, and the renames, in the order in which they happen."""
    seen, fsync, rename = [], os.fsync, os.rename
    monkeypatch.setattr(os, "fsync", lambda fd: (seen.append(os.fstat(fd).st_ino), fsync(fd)))
    monkeypatch.setattr(os, "rename", lambda *paths: (seen.append("rename"), rename(*paths)))
    return seen


def inodes(*paths):
    return [path.stat().st_ino for path in paths]


def test_a_saved_file_is_flushed_through_its_link_and_keeps_its_mode(tmp_path, events):
    real = tmp_path / "dotfiles/config.toml"
    real.parent.mkdir()
    real.write_text("old")
    real.chmod(0o640)
    (tmp_path / "link").symlink_to(real)

    save_text(str(tmp_path / "link"), "new")

    assert events == [*inodes(real), "rename", *inodes(real.parent)]
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o640)


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "file").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)

    with pytest.raises(OSError, match="No space"):
        durable.write_durably(str(tmp_path / "file"), b"new")

    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"file": "old"}


def test_a_new_tree_is_flushed_with_each_folder_that_names_a_part(tmp_path, events):
    durable.make_folders(str(tmp_path / "a/b"))
    assert events == inodes(tmp_path, tmp_path / "a")
    (tmp_path / "a/b/file").write_text("x")
    (tmp_path / "a/nowhere").symlink_to("gone")
    events.clear()

    durable.flush_tree(str(tmp_path / "a"))

    assert sorted(events) == sorted(inodes(*(tmp_path / p for p in ("", "a", "a/b", "a/b/file"))))
