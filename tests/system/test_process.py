"""A supervised tool is heard to its end."""

import os
import subprocess

from reinpm.system.process import supervise


def test_what_a_tool_prints_just_before_it_ends_is_kept(monkeypatch):
    # As on a busy machine: the tool speaks and ends just as we turn to ask whether it has.
    monkeypatch.setattr(subprocess.Popen, "poll", subprocess.Popen.wait)

    done = supervise(["sh", "-c", "sleep 0.4; echo last"], "/", os.environ, patience=60)

    assert (done.code, done.stdout) == (0, "last\n")
