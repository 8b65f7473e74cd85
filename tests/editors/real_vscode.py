"""A browser drives our extension in code-server. Screenshots go to dist/screenshots/."""

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.editors.draft import DRAFT, ROOT, assert_mended
from tests.world import tools
from tests.world.machine import REIN

pytestmark = pytest.mark.pnpm

SETTINGS = {
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "git.enabled": False,
    "files.autoSave": "off",
    "editor.minimap.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
}
# In a network and a tree of processes of their own, so that nothing leaves and nothing stays.
APART = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
SCRIPT = """
ip link set lo up
"$CODE_SERVER" --auth none --bind-addr 127.0.0.1:8080 --disable-telemetry --disable-update-check \
  $TRUST > "$TMPDIR/code-server.log" 2>&1 &
timeout 60 sh -c 'until grep -qs listening "$TMPDIR/code-server.log"; do sleep 0.2; done'
node "$@"
"""


@pytest.fixture(scope="session")
def extension():
    subprocess.run([ROOT / "scripts/extension"], check=True)
    return ROOT / "dist/rein.vsix"


@pytest.fixture
def play(world, draft, extension):
    """Install the extension, open the draft, and go through a story of vscode.js."""
    chromium = shutil.which("chromium")
    assert chromium, "install chromium"
    server, shots = tools.code_server(), ROOT / "dist/screenshots"
    world.write(shots, {})
    world.write(world.home / ".local/share/code-server/User", {"settings.json": SETTINGS})
    # code-server needs the Node.js that came with it.
    world.env["PATH"] = f"{server.parent}:{world.env['PATH']}:/usr/sbin"
    subprocess.run([*APART, server, "--install-extension", extension], env=world.env, check=True)

    def play(story, trusted=True):
        # VS Code takes its PATH from a login shell.
        world.write(world.home, {".profile": f"export PATH={shlex.quote(world.env['PATH'])}"})
        address = f"http://127.0.0.1:8080/?folder={quote(str(draft))}"
        driver = [Path(__file__).with_name("vscode.js"), tools.playwright(), chromium, address]
        flags = {"CODE_SERVER": server, "TRUST": "--disable-workspace-trust" if trusted else ""}
        command = [*APART, "sh", "-ec", SCRIPT, "sh", *driver, shots, story]
        # Chromium keeps a socket there, and the world's own path is too long for one.
        with tempfile.TemporaryDirectory() as short:
            subprocess.run(command, env=world.env | flags | {"TMPDIR": short}, check=True)

    return play


def test_the_grammar(extension):
    subprocess.run(["npm", "test"], cwd=ROOT / "editors/vscode", check=True)


def test_a_program_is_mended_renamed_moved_and_drawn(world, draft, play):
    play("writing")
    assert_mended(world, draft, last="deploy")


def test_a_new_program_is_written(world, draft, play):
    world.write(draft, dict.fromkeys(DRAFT) | {"main.rein": ""})
    play("beginning")
    world.rein("check", "--strict", draft).ok()
    world.rein("fmt", "--check", draft).ok()
    assert "TODO" in (draft / "wave.rein").read_text()


def test_an_unsaved_edit_to_a_schema_is_shown_where_it_is_imported(world, draft, play):
    main = 'import { Link } from "./link.schema";\n' + DRAFT["main.rein"].replace("Uri", "Link")
    world.write(draft, {"main.rein": main, "link.schema.json": {"title": "Link", "type": "string"}})
    findings = world.rein("check", draft, "--json").json["findings"]
    assert "main.rein" not in {finding["file"] for finding in findings}
    with world.unchanged(draft):
        play("schema")


def test_with_no_rein_on_the_path_it_says_how_to_get_one(world, play):
    folders = world.env["PATH"].split(":")
    world.env["PATH"] = ":".join(f for f in folders if not os.path.exists(f"{f}/rein"))
    play("no-server")


@pytest.mark.parametrize("trusted", [False, True])
def test_only_a_trusted_workspace_chooses_the_server(world, draft, play, trusted):
    mark = world.root / "started"
    own = f'#!/bin/sh\ntouch "{mark}"\nexec "{REIN}" "$@"\n'
    world.write(draft, {".vscode/settings.json": {"rein.serverPath": "./.own"}, ".own": own})
    play("trusted" if trusted else "untrusted", trusted)
    assert mark.exists() == trusted
