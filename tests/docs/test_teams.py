"""The page for teams, against a real registry and git host."""

import re
import shutil
import subprocess
from contextlib import closing

import pytest

from tests.docs.examples import ROOT, follow
from tests.world import Registry, program

PAGE = "docs/teams.md"


@pytest.fixture
def team(world, host):
    """The project of the page. It has its own registry, since the page's names are not fresh."""
    with closing(Registry(world.write("registry", {}))) as registry:
        world.use(registry)
        for version in ("1.0.0", "1.1.0"):
            registry.publish(program("@acme/notify", version, says=f"notify {version}"))
        bound = {"notify": "npm:@acme/notify@^1.0.0"}
        registry.publish(program("@acme/release", calls="notify", dependencies=bound))
        world.rein("install", "@acme/release").ok()
        host.repository("notify", program("@acme/notify", "1.1.1", says="notify, mended"))
        host.impersonate()
        yield world


def test_the_page_gives_the_output_that_is_shown_and_a_second_clone_the_same(team):
    laptop = team.clone()
    assert {"install", "bundle", "override"} <= {*follow(team, PAGE, laptop)}
    team.commit(laptop)
    team.git(team.project, "pull", "--quiet", laptop, "main")
    team.rein("install", "--frozen").ok()
    assert team.says("release") == "notify, mended"


def test_the_steps_of_the_workflow_and_of_the_image_pass(team):
    image = team.write("app", {})
    shutil.copytree(team.clone("context") / "rein", image / "rein")
    text = (ROOT / PAGE).read_text()
    for folder, step in [(team.clone(), r"- run: "), (image, r"^RUN (?:--\S+ )?")]:
        commands = re.findall(f"{step}(rein .*)", text, re.M)
        assert len(commands) > 1
        subprocess.run(["bash", "-ec", "\n".join(commands)], cwd=folder, env=team.env, check=True)

    bare = {"PATH": "", "HOME": "/dev/null", "XDG_CACHE_HOME": None, "XDG_STATE_HOME": None}
    assert team.says("release", cwd=image, env=bare) == "notify 1.1.0"
