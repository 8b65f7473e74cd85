"""The fixtures that all tests share."""

import pytest

pytest.register_assert_rewrite("tests.world")

from tests.world import Registry, World  # noqa: E402 (after the line above, for its assertions)


@pytest.fixture
def world(tmp_path):
    """A throwaway machine."""
    world = World(tmp_path)
    yield world
    world.close()


@pytest.fixture(scope="session")
def registry(tmp_path_factory):
    """A real registry. `world.use(registry)` points a machine at it."""
    registry = Registry(tmp_path_factory.mktemp("registry"))
    yield registry
    registry.close()
