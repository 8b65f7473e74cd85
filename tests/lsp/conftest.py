"""An editor on the sample program, in a folder whose path has a space and another script."""

import pytest
import pytest_asyncio

pytest.register_assert_rewrite("tests.lsp.client")

from tests.lsp.client import CLIENTS, editing  # noqa: E402 (after that line)
from tests.lsp.samples import HOTFIX  # noqa: E402


@pytest.fixture
def hotfix(world):
    return world.write(world.project / "my работа #1%20/hotfix", HOTFIX)


@pytest_asyncio.fixture
async def editor(world, hotfix):
    async with editing(world, hotfix) as editor:
        yield editor


@pytest_asyncio.fixture(params=CLIENTS)
async def each_editor(request, world, hotfix):
    """Once in each position encoding."""
    async with editing(world, hotfix, request.param) as editor:
        yield editor
