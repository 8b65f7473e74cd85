"""What `rein skills` writes is all that an agent needs to find skills and flows."""

import re

import pytest

from tests.agents.clients import Gemini
from tests.agents.test_runs_in_agents import step_in
from tests.world import skill
from tests.world.samples import SHIPPING


def opened(agent, request, name):
    """The call by which a model reads a skill that its agent has told it of."""
    if isinstance(agent, Gemini):
        assert f"/.agents/skills/{name}/SKILL.md" in request
        return agent.tool("activate_skill", name=name)
    root, path = re.search(rf"- {name}:.*?\(file: (\w+)/(.*?)\)", request).groups()
    folder = re.search(rf"`{root}` = `(.*?)`", request)[1]
    return agent.shell(f"cat {folder}/{path}")


@pytest.mark.pnpm
@pytest.mark.parametrize("where", [[], ["-g"]], ids=["project", "user"])
def test_an_agent_reads_a_skill_and_follows_a_flow(agent, world, where):
    world.rein("install", *where, world.repository("pdf", skill("pdf", "Fill the form in."))).ok()
    world.write(world.user_scope if where else world.scope, SHIPPING)
    world.rein("skills", *where).ok()

    def script(request):
        assert "Fill the form in." in (yield opened(agent, request, "pdf"))
        taught = yield opened(agent, request, "ship")
        start, answer = (re.search(rf"rein {v} .*?--json", taught)[0] for v in ("start", "answer"))
        step = step_in((yield agent.shell(start.replace("<version>", "1.4"))))
        for value in "yes", "yes", "eu":
            words = {"RUN": step["run"], "NUMBER": step["number"], "VALUE": value}
            command = re.sub("([A-Z]+)", r"{\1}", answer).format(**words)
            step = step_in((yield agent.shell(command)))
        assert (step["kind"], step["instruction"]) == ("done", "Deploy to eu.")

    agent.follow(script)
