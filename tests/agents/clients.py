"""The real agents: how each is set up and started, and how it talks to its model."""

import json
import re
import subprocess
from contextlib import closing

import tomlkit

from tests.agents.model import Model
from tests.docs.examples import ROOT
from tests.world import tools

ISOLATED = "AGENTS_ARE_ISOLATED"


def snippet(language, word):
    """The one block of the manual's page on agents that holds a word."""
    page = (ROOT / "docs/agents.md").read_text()
    blocks = re.findall(rf"^```{language}\n(.*?)^```$", page, re.M | re.S)
    [block] = (block for block in blocks if word in block)
    return block


class Agent:
    def __init__(self, world):
        self.world = world

    def follow(self, script, prompt="Ship it."):
        """Run the agent until its model has played a script. Returns the model's requests."""
        with closing(Model(self, script)) as model:
            arguments, env = self.prepare(model.url)
            done = subprocess.run(
                [self.executable(), *arguments, prompt],
                cwd=self.world.project,
                env=self.world.env | env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=240,
            )
        if model.failure:
            raise model.failure
        assert (done.returncode, model.finished) == (0, True), done.stdout + done.stderr
        return model.requests


class Gemini(Agent):
    def __init__(self, world):
        super().__init__(world)
        self._settings = {}

    @staticmethod
    def executable():
        return tools.gemini()

    def add_hook(self):
        self._settings |= json.loads(snippet("json", "--caller gemini"))

    def add_host(self):
        self._settings |= json.loads(snippet("json", "mcpServers"))

    def tool(self, name, /, **arguments):
        return {"name": name, "args": arguments}

    def host(self, tool, /, **arguments):
        return self.tool(f"mcp_rein_{tool}", **arguments)

    def shell(self, command):
        return self.tool("run_shell_command", command=command)

    def prepare(self, url):
        quiet = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False},
        }
        trusted = {str(self.world.project): "TRUST_FOLDER"}
        self.world.write("home/.gemini", {"settings.json": quiet, "trustedFolders.json": trusted})
        self.world.write("project/.gemini", {"settings.json": self._settings})
        env = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "none"}
        return ["--model", "gemini-2.5-pro", "--yolo", "--prompt"], env

    def is_turn(self, path):
        return ":streamGenerateContent" in path

    def events(self, call, turn):
        part = {"functionCall": call} if call else {"text": "That is all."}
        content = {"role": "model", "parts": [part]}
        return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]

    def last_output(self, request):
        parts = request["contents"][-1]["parts"]
        [response] = (p["functionResponse"]["response"] for p in parts if "functionResponse" in p)
        return response.get("output") or response["error"]


class Codex(Agent):
    def __init__(self, world):
        super().__init__(world)
        self._host = ""

    @staticmethod
    def executable():
        return tools.codex()

    def add_hook(self):
        self.world.write("project/.codex", {"hooks.json": snippet("json", "--caller codex")})

    def add_host(self):
        self._host = snippet("toml", "mcp_servers")

    def tool(self, name, /, **arguments):
        return {"name": name, "arguments": json.dumps(arguments)}

    def host(self, tool, /, **arguments):
        return self.tool(tool, **arguments) | {"namespace": "mcp__rein"}

    def shell(self, command):
        # A login shell would set PATH anew, and lose this checkout's `rein`.
        return self.tool("exec_command", cmd=command, login=False, yield_time_ms=30_000)

    def prepare(self, url):
        provider = {"name": "scripted", "base_url": url, "env_key": "KEY", "wire_api": "responses"}
        config = {
            "model": "scripted",  # a real model's name would hide the tools behind a search
            "model_provider": "scripted",
            "check_for_update_on_startup": False,
            # The throwaway home is in /tmp, where the sandbox would let anything be written.
            "sandbox_workspace_write": {"exclude_slash_tmp": True},
            "model_providers": {"scripted": provider},
            "analytics": {"enabled": False},
            "feedback": {"enabled": False},
            "projects": {str(self.world.project): {"trust_level": "trusted"}},
        }
        self.world.write("home/.codex", {"config.toml": tomlkit.dumps(config) + self._host})
        state = self.world.write(f"{self.world.env['XDG_STATE_HOME']}/rein", {})
        arguments = ["exec", "--dangerously-bypass-hook-trust", "--sandbox", "workspace-write"]
        return [*arguments, "--add-dir", state], {"KEY": "none"}

    def is_turn(self, path):
        return path.endswith("/responses")

    def events(self, call, turn):
        if call:
            item = {"type": "function_call", "call_id": f"call{turn}", **call}
        else:
            text = {"type": "output_text", "text": "That is all."}
            item = {"type": "message", "role": "assistant", "content": [text]}
        response = {"id": f"response{turn}"}
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        ]

    def last_output(self, request):
        *_, last = (item for item in request["input"] if item["type"] == "function_call_output")
        output = last["output"]
        return output if isinstance(output, str) else "".join(part["text"] for part in output)


AGENTS = {"gemini": Gemini, "codex": Codex}
