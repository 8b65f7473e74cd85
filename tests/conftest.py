"""The fixtures that all tests share."""

import pytest

pytest.register_assert_rewrite("tests.world")

from tests.world import Registry, Server, World, tools  # noqa: E402 (it must follow that line)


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


@pytest.fixture(params=["pnpm 12", "pnpm 10"])
def either(request, world):
    """A throwaway machine, once with each major version of pnpm."""
    if request.param == "pnpm 10":
        world.env["REIN_PNPM"] = str(tools.pnpm_10())
    return world


@pytest.fixture
def server():
    """A registry and git host that fails as it is told to."""
    server = Server()
    yield server
    server.close()
