"""Check and launch programs without starting `rein`, for tests that try many small ones."""

from reinpm.analysis.workspace import Workspace
from reinpm.runs.launch import launch
from scopes.catalog import Catalog, program_at
from scopes.locations import scope_at
from tests.world.programs import write


def function(body="return `Go.`;", parameter="", *, head="", name="main"):
    """A documented function. It is `async` if its body awaits."""
    keyword = "async function" if "await " in body else "function"
    return f"{head}/** Work. */\nexport default {keyword} {name}({parameter}) {{\n{body}\n}}\n"


def scope_with(folder, files):
    """Write files into a scope. Those with no `programs/` before them are the program `p`."""
    named = {
        name.removeprefix("programs/") if name.startswith("programs/") else f"p/{name}": content
        for name, content in files.items()
    }
    scope = scope_at("user", str(write(folder, named)))
    return Workspace(Catalog([scope])), program_at(f"{folder}/p", scope)


def findings(folder, files):
    workspace, program = scope_with(folder, files)
    return workspace.check([program]).findings


def rules(folder, files):
    return [finding.fault.rule.id for finding in findings(folder, files)]


class Stepper:
    """A launched program whose steps come as JSON."""

    def __init__(self, launched):
        self.launched = launched
        self.entry, self.examination = launched.entry, launched.examination

    def step(self, inputs, answers):
        return self.launched.step(inputs, answers).to_json()

    def evaluate(self, values):
        return self.launched.evaluate(values)


def runnable(folder, files):
    return Stepper(launch(*scope_with(folder, files)))


def every_step(program, inputs, answers=None, *, retries=1):
    """The step at each point of each path, trying every answer."""
    step = program.step(inputs, answers or {})
    yield step
    if step["kind"] in ("question", "request") and f"#{retries + 2}." not in step["key"]:
        for value in possible_answers(step.get("response", step)):
            yield from every_step(program, inputs, {**step["answers"], step["key"]: value})


def possible_answers(field):
    if field["type"] != "struct":
        return field["options"] or ([True, False] if field["type"] == "boolean" else ["text"])
    structs = [{}]
    for each in field["fields"]:
        structs = [{**s, each["name"]: value} for s in structs for value in possible_answers(each)]
    return structs
