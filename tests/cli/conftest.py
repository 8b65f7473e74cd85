from pathlib import Path

import pytest


@pytest.fixture
def examples(world):
    """A machine whose system scope is the project's fixtures."""
    world.env["REIN_SYSTEM_DIRS"] = str(Path(__file__).parents[2] / "fixtures")
    return world
