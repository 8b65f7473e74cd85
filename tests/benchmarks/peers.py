"""Fetch the similar tools, and give each its work in its own format, from local sources only."""

import subprocess
import sys

from tests.benchmarks.measure import Command
from tests.benchmarks.workloads import skill
from tests.world.tools import TOOLS

HOME = TOOLS / "peers"
# skillpm runs `npx skills`, which must be at hand or npx would fetch it while being timed.
NPM_PACKAGES = ["openskills@1.5.0", "skillpm@1.0.0", "skills@1.7.4"]
OPENSKILLS, SKILLPM = (HOME / "node_modules/.bin" / name for name in ("openskills", "skillpm"))
SKILLS = HOME / "node_modules/.bin/skills"
APM = HOME / "apm/bin/apm"

QUIET = {"DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"} | {
    f"npm_config_{key}": "false" for key in ("audit", "fund", "update_notifier")
}


def fetch(world):
    if not APM.exists():
        HOME.mkdir(parents=True, exist_ok=True)
        flags = ["--prefix", HOME, "--ignore-scripts", "--no-package-lock", "--loglevel=error"]
        subprocess.run(["npm", "install", *flags, *NPM_PACKAGES], check=True, stdout=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", HOME / "apm"], check=True)
        subprocess.run([HOME / "apm/bin/pip", "install", "-q", "apm-cli==0.35.0"], check=True)
    (world.root / "node_modules").symlink_to(HOME / "node_modules")
    world.env |= QUIET


def _package(name):
    manifest = {"name": name, "version": "1.0.0"}
    return {"package.json": manifest, f"skills/{name}/SKILL.md": skill(name)}


def _apm_package(name):
    return {"apm.yml": f"name: {name}\nversion: 1.0.0\n", "SKILL.md": skill(name)}


def listing(world, size):
    """Each peer's listing of that many skills, laid out as its own install leaves them."""
    folder = world.write(f"peers-{size}", {"package.json": {"private": True}})
    names = [f"p{number}" for number in range(size)]
    for name in names:
        world.write(folder / ".claude/skills" / name, {"SKILL.md": skill(name)})
        world.write(folder / "node_modules" / name, _package(name))
        world.write(folder / "apm_modules/acme" / name, _apm_package(name))
    listed = "".join(f"    - acme/{name}\n" for name in names)
    world.write(folder, {"apm.yml": f"name: app\nversion: 1.0.0\ndependencies:\n  apm:\n{listed}"})
    commands = {
        "openskills": Command([OPENSKILLS, "list"], folder),
        "skillpm": Command([SKILLPM, "list"], folder),
        "apm": Command([APM, "deps", "list"], folder),
    }
    for name, command in commands.items():
        shown = subprocess.run(command.argv, cwd=folder, env=world.env, capture_output=True)
        assert names[-1].encode() in shown.stdout, f"{name} does not list its skills"
    return commands


def installing(world, new_project):
    """The install of one skill from a local git repository, by the peers that resolve and lock."""
    source = world.repository("for-skillpm", _package("one"))
    world.repository("for-apm.git", _apm_package("one"))
    # apm takes no file:// address, so git maps an https one to the local repository.
    server = "https://git.acme.test/acme/"
    world.git(".", "config", "--global", f"url.file://{world.root}/sources/.insteadOf", server)
    return {
        "skillpm": Command([SKILLPM, "install", source], new_project),
        "apm": Command([APM, "install", f"{server}for-apm.git", "-t", "claude"], new_project),
    }
