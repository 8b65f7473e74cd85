"""With `--offline`, a registry's package gets its git bindings from the cache."""

from tests.world import program


def pinned(world, host, name, **how):
    source = host.repository(name, program(name, **how))
    commit = (world.root / "sources" / name / ".git/refs/heads/main").read_text().strip()
    return f"git+{source}#{commit}"


def test_commits_in_the_cache_serve(either, server, host):
    either.use(server)
    deep = {"deep": pinned(either, host, "deep")}
    bound = {
        "dep": pinned(either, host, "one", calls="deep", dependencies=deep),
        "two": pinned(either, host, "two"),
    }
    server.publish(program("mid", calls="dep", dependencies=bound))
    server.publish(program("top", calls="m", dependencies={"m": "npm:mid@1"}))
    either.rein("install", "top").ok()
    online = (either.scope / "npm/pnpm-lock.yaml").read_text()
    either.rein("uninstall", "top").ok()
    host.forget()
    server.asked.clear()

    either.rein("install", "top", "--offline").ok()

    assert either.says("top") == "deep 1.0.0"
    assert (either.scope / "npm/pnpm-lock.yaml").read_text() == online
    assert (host.requests, server.asked) == ([], [])


def test_a_commit_on_github_serves_too(either, server, host):
    either.use(server)
    no_way_out = either.env["https_proxy"]
    host.impersonate()
    commit = pinned(either, host, "dep").partition("#")[2]
    server.publish(program("top", calls="dep", dependencies={"dep": f"github:acme/dep#{commit}"}))
    either.rein("install", "-g", "top").ok()
    either.env["https_proxy"] = no_way_out  # pnpm 12 tries GitHub's archive even offline

    either.rein("install", "top", "--offline").ok()

    assert either.says("top") == "dep 1.0.0"


def test_a_branch_is_not_guessed(either, server, host):
    either.use(server)
    source = host.repository("dep", program("dep"))
    server.publish(program("top", calls="dep", dependencies={"dep": f"git+{source}"}))
    either.rein("install", "-g", "top").ok()
    host.forget()

    either.rein("install", "top", "--offline").refused(source, "without --offline")

    assert host.requests == []
