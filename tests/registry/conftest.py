"""GitHub's stand-in, for the tests that search."""

from contextlib import closing

import pytest

from tests.world.github import GitHub


@pytest.fixture
def github(world):
    """The GitHub that `world` asks."""
    with closing(GitHub()) as github:
        world.env["GITHUB_API_URL"] = github.url
        yield github
