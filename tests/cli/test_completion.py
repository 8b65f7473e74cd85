"""`rein completion`, in the real shells."""

import shutil
import subprocess

import pytest

from tests.world import saying

# Each loads the script, and prints what it offers for `rein run rel`.
SESSIONS = {
    "bash": """
        eval "$(rein completion bash)"
        COMP_WORDS=(rein run rel) COMP_CWORD=2
        _rein_completion rein
        echo "${COMPREPLY[@]}"
    """,
    # Outside the line editor there is no `compadd`, which takes the name of an array.
    "zsh": """
        autoload -Uz compinit && compinit -uD
        eval "$(rein completion zsh)"
        compadd() { print ${(P)@[-1]} }
        words=(rein run rel) CURRENT=3
        $_comps[rein]
    """,
    "fish": "rein completion fish | source; complete --do-complete 'rein run rel'",
}


@pytest.mark.parametrize("shell", SESSIONS)
def test_it_completes_the_names_of_programs(world, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    world.write(world.scope, {f"{n}/main.rein": saying(n) for n in ("release", "relay", "triage")})
    command = [shell, "-c", SESSIONS[shell]]
    done = subprocess.run(command, cwd=world.project, env=world.env, capture_output=True, text=True)
    assert done.stdout.split() == ["relay", "release"], done.stderr
