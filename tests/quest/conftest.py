"""What the tests of submissions share."""

import pytest

from reinpm.quest import moves
from scopes.catalog import program_at
from tests.world.in_process import scope_with


@pytest.fixture
def submit(world, monkeypatch):
    """Scan a scope with the program `p`; then each further call edits it and submits."""
    for name in "HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "REIN_SYSTEM_DIRS":
        monkeypatch.setenv(name, world.env[name])
    monkeypatch.delenv("REIN_HOME", raising=False)

    def submit(before, edits):
        scope_with(world.scope, before)
        moves.scan(str(world.project))
        name = program_at(f"{world.scope}/p").name
        scope_with(world.scope, edits)
        report = moves.submit(str(world.project), name).report
        return report.verdict, {finding.fault.rule.id for finding in report.findings}

    return submit
