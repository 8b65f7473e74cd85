"""A draft of a program for a real editor to mend, and what it must be afterwards."""

import pytest

from tests.editors.draft import DRAFT


@pytest.fixture
def draft(world):
    """The scope holds it, in a project whose name has a space."""
    world.project = world.project.rename(world.root / "my project")
    return world.write(world.project / "rein/hotfix", DRAFT)
