import pytest

from reinpm import api
from tests.world.samples import SHIPPING


@pytest.fixture
def here(world, monkeypatch):
    """A context in the world's project, for calls within this process."""
    for name, value in world.env.items():
        monkeypatch.setenv(name, value)
    world.write(world.scope, SHIPPING)
    return api.Context(world.project)


@pytest.fixture
def store(world):
    return world.home / ".local/state/rein/runs"
