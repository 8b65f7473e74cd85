"""The whole way, from `init` to `bundle`: the guide's own commands, against a real registry."""

import doctest
import re
import subprocess
from contextlib import closing
from pathlib import Path

from tests.world import Registry

GUIDE = Path(__file__).parents[2] / "docs/guide.md"
WAY = "init add publish search info install publish publish outdated diff update bundle"


def test_the_guide_takes_the_whole_way(world, github):
    folder, commands = world.write("work", {}), []
    # Its own registry, since the guide's names are not fresh ones.
    with closing(Registry(world.write("registry", {}))) as registry:
        world.use(registry)
        for kind, block in re.findall(r"^```(.+)\n((?s:.*?))^```$", GUIDE.read_text(), re.M):
            if kind != "console":
                (folder / kind.partition("title=")[2]).write_text(block)
                continue
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
                folder = run(world, folder, command, shown)
                commands += re.findall(r"^rein (\w+)", command)
    remaining = iter(commands)
    assert all(command in remaining for command in WAY.split())


def run(world, folder, command, shown):
    """Hold a command to the output that the guide shows, and return where it leaves the shell."""
    done = subprocess.run(
        ["bash", "-c", f"{{ {command}; }} 2>&1; code=$?; pwd >&2; exit $code"],
        cwd=folder,
        env=world.env | {"npm_config_update_notifier": "false"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    told = f"$ {command}\n{done.stdout}"
    assert doctest.OutputChecker().check_output(shown, done.stdout, doctest.ELLIPSIS), told
    assert done.returncode == {"error": 1, "request": 3}.get(shown.partition(":")[0], 0), told
    return Path(done.stderr.strip())
