"""The built-in template `agentSetup`, and the struct `Setup`."""

from tests.world.in_process import function, rules, runnable

CALL = "agentSetup(harness=`a | b`, model=`cheap`,\neffort=`>= medium`)"
BRANCH = 'if (setup.effort === "ok") {\nreturn `Go.`;\n}\n\nreturn `Stop.`;'


def asking(work, **options):
    body = f"/** Your setup. */\nconst setup: Setup = await {work};\n\n{BRANCH}"
    return {"main.rein": function(body, **options)}


def test_to_await_it_is_short_for_a_request(tmp_path):
    assert rules(tmp_path, asking(CALL)) == []
    short = runnable(tmp_path, asking(CALL))
    step = short.step({}, {})
    long = runnable(tmp_path, asking(f"request({CALL})")).step({}, {})
    assert step | {"digest": ""} == long | {"digest": ""}
    assert (step["kind"], step["key"], step["trace"]) == ("request", "main.setup", ["main"])
    assert "Harness: a | b\nModel: cheap\nEffort: >= medium\n" in step["instruction"]
    assert [(field["name"], field["options"]) for field in step["response"]["fields"]] == [
        (name, ["ok", "mismatch", "unknown"]) for name in ("harness", "model", "effort")
    ]
    answer = {"harness": "unknown", "model": "mismatch", "effort": "ok"}
    assert short.step({}, {"main.setup": answer})["instruction"] == "Go."


def test_it_needs_all_three_and_no_other_template_is_awaited(tmp_path):
    assert rules(tmp_path, asking("agentSetup(model=`any`)")) == ["argument-missing"]
    assert rules(tmp_path, asking("agentSetup")) == ["template-not-called"]
    assert rules(tmp_path, asking("askUser(question=`Well?`)")) == ["template-awaited"]


def test_a_files_own_setup_and_agent_setup_win(tmp_path):
    head = 'interface Setup { /** Well? */ effort: "ok" | "low" }\n'
    own = function("return `My own.`;", name="agentSetup")
    files = asking("agentSetup", head=f'import {{ agentSetup }} from "./own";\n{head}')
    step = runnable(tmp_path, files | {"own.rein": own}).step({}, {})
    assert step["instruction"].startswith("My own.")
    assert [field["name"] for field in step["response"]["fields"]] == ["effort"]
