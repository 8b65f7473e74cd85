"""Print the benchmark's tables as Markdown: all of them, or those that are named."""

import os
import platform
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from tests.world import World

PARTS = ["targets", "fetching", "growth", "authors", "proving", "runs", "agents", "outdated"]
PARTS += ["scopes", "skill_lists", "formatting", "policy", "bundles", "editors", "releasing"]

machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
print(f"{machine}, Python {platform.python_version()}")
for part in sys.argv[1:] or PARTS:
    if part not in PARTS:
        sys.exit(f"`{part}` is not one of: {', '.join(PARTS)}")
    with tempfile.TemporaryDirectory() as folder:
        print(f"\n## {part}\n")
        world = World(Path(folder))
        import_module(f"tests.benchmarks.{part}").report(world)
        world.close()
