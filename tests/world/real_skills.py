"""Public repositories of skills, where someone has cloned them. They are not ours to keep."""

import os
import subprocess
from pathlib import Path

VARIABLE = "REIN_REAL_SKILLS"  # a folder with clones under the names below
NAMES = ("superpowers", "skills", "awesome-copilot")


def serve(world, name):
    """Make a real repository `sources/<name>`, if there is one. Tells whether there is."""
    if not os.environ.get(VARIABLE):
        return False
    clone = ["git", "clone", "--quiet", "--shared", Path(os.environ[VARIABLE], name).resolve()]
    subprocess.run([*clone, world.root / "sources" / name], env=world.env, check=True)
    return True
