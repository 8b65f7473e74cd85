"""The fixtures of the fault run."""

import os

import pytest

from tests.faults.disks import Mounts


@pytest.fixture
def mounts(world):
    mounts = Mounts(world)
    yield mounts
    mounts.close()


@pytest.fixture(autouse=True)
def reader_in_the_world(world, monkeypatch):
    """Scopes are read in this process, which is far quicker, and so with the world's variables."""
    for name in [name for name in os.environ if name.startswith("REIN_")]:
        monkeypatch.delenv(name)
    for name in ("HOME", "XDG_CONFIG_HOME", "REIN_SYSTEM_DIRS"):
        monkeypatch.setenv(name, world.env[name])
