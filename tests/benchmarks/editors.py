"""Time the language server beside typescript-language-server, on like programs."""

import json
import subprocess
import time
from itertools import count, pairwise
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.benchmarks import workloads
from tests.benchmarks.measure import print_head, print_row
from tests.world import tools
from tests.world.machine import REIN

STARTS, EDITS = 5, 20
MISTAKE = "${topic} needs", "${topik} needs"
CAPABILITIES = {
    "textDocument": {"publishDiagnostics": {}, "hover": {"contentFormat": ["markdown"]}}
}


class Work(NamedTuple):
    argv: list
    file: Path
    language: str
    reference: str  # the text that ends where a reference to another file is completed
    options: dict


def report(world):
    works = {
        "rein, 100 files": of_rein(world, 100),
        "typescript-language-server, 100 files": of_typescript(world, 100),
        "rein, 1,000 files": of_rein(world, 1000),
    }
    samples = {name: [] for name in works}
    for start in range(STARTS + 1):
        for name, work in works.items():
            samples[name].append(session(world, work, EDITS if start == STARTS else 0))
    columns = [
        each[-1] | {"First diagnostics": median(one["First diagnostics"] for one in each[1:])}
        for each in samples.values()
    ]
    ours, theirs, large = columns
    print_head("", *list(works)[:2], "Ratio", list(works)[2])
    for row in ours:
        unit = "MB" if row == "Memory" else "ms"
        small, peer, big = (f"{column[row]:,.1f} {unit}" for column in (ours, theirs, large))
        print_row(row, small, peer, f"{ours[row] / theirs[row]:.2f}", big)


def of_rein(world, size):
    """The file in the middle of the chain is open, so that it has a caller and a callee."""
    folder = world.write(f"rein-{size}", workloads.flow("edited", size))
    return Work([REIN, "lsp"], folder / f"part_{size // 2}.rein", "rein", "return @./part", {})


def of_typescript(world, size):
    """The same chain of functions, as strict TypeScript."""
    built_ins = "declare function request(text: string): Promise<any>;\n"
    built_ins += "declare function askUser(question: string): string;\n"
    files = {"tsconfig.json": {"compilerOptions": {"strict": True, "target": "es2022"}}}
    for this, following in pairwise(range(size + 1)):
        text = workloads.typical("next({ topic, finished })" if following < size else "topic")
        head = f'import next from "./part_{following}";\n' if following < size else ""
        text = text.replace("question=", "").replace(": Input) {", ": Input): Promise<string> {")
        files[f"part_{this}.ts"] = head + text
    folder = world.write(f"typescript-{size}", files | {"built_ins.d.ts": built_ins})
    argv = [tools.typescript_language_server(), "--stdio"]
    options = {"disableAutomaticTypingAcquisition": True}
    return Work(argv, folder / f"part_{size // 2}.ts", "typescript", '"./part', options)


def session(world, work, edits):
    """Open a file that has a mistake, then take that out and put it back, asking as a user does."""
    right = work.file.read_text()
    wrong, document = right.replace(*MISTAKE), {"uri": work.file.as_uri()}
    began = time.perf_counter()
    with Client(world, work) as client:
        folder = work.file.parent.as_uri()
        start = {"rootUri": folder, "capabilities": CAPABILITIES, "processId": None}
        client.ask("initialize", start | {"initializationOptions": work.options})
        client.tell("initialized", {})
        opened = document | {"languageId": work.language, "version": 0, "text": wrong}
        client.tell("textDocument/didOpen", {"textDocument": opened})
        client.diagnosed(document, has_mistake=True)
        figures = {"First diagnostics": (time.perf_counter() - began) * 1000}

        def edit(version):
            text = right if version % 2 else wrong
            changed = {"textDocument": document | {"version": version}}
            client.tell("textDocument/didChange", changed | {"contentChanges": [{"text": text}]})
            client.diagnosed(document, has_mistake=text is wrong)

        def ask(method, after):
            lines = right[: right.index(after) + len(after)].split("\n")
            position = {"line": len(lines) - 1, "character": len(lines[-1])}
            answer = client.ask(method, {"textDocument": document, "position": position})
            assert answer and (answer.get("items") or answer.get("contents")), (method, answer)

        rows = {
            "Edit to diagnostics": edit,
            "Completion": lambda _: ask("textDocument/completion", work.reference),
            "Hover": lambda _: ask("textDocument/hover", "switch (res"),
        }
        times = {row: [] for row in rows}
        for version in range(1, edits + 1):
            for row, act in rows.items():
                began = time.perf_counter()
                act(version)
                times[row].append((time.perf_counter() - began) * 1000)
        figures |= {row: median(each) for row, each in times.items() if each}
        return figures | {"Memory": megabytes(client.process.pid)}


def megabytes(pid):
    """The resident memory of a process and of all that it has started."""
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
    rows = [tuple(map(int, line.split())) for line in listing.splitlines()]
    family = [pid]
    for parent in family:
        family += [child for child, above, _ in rows if above == parent]
    return sum(size for process, _, size in rows if process in family) / 1024


class Client:
    """The least of a client, so that its own work is not timed."""

    def __init__(self, world, work):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(work.argv, cwd=work.file.parent, env=world.env, **pipes)
        self._ids = count(1)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if failure:
            self.process.kill()
        else:
            self.ask("shutdown", None)
            self.tell("exit", None)
        self.process.communicate()

    def tell(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def ask(self, method, params):
        self.tell(method, params, id=(id := next(self._ids)))
        return next(m for m in self._messages() if m.get("id") == id and "method" not in m)[
            "result"
        ]

    def diagnosed(self, document, *, has_mistake):
        for message in self._messages():
            is_diagnosis = message.get("method") == "textDocument/publishDiagnostics"
            if is_diagnosis and message["params"]["uri"] == document["uri"]:
                found = message["params"]["diagnostics"]
                if any("topik" in each["message"] for each in found) == has_mistake:
                    return

    def _messages(self):
        while True:
            head = dict(line.split(b": ") for line in iter(self.process.stdout.readline, b"\r\n"))
            yield json.loads(self.process.stdout.read(int(head[b"Content-Length"])))
