"""`rein diff`"""

from tests.world import calling, program, saying


def test_it_shows_the_interface_then_the_text_and_changes_nothing(world, registry):
    world.use(registry)
    lint = registry.publish(program(registry.fresh("lint"), says="Lint it."))
    name = registry.fresh("review")
    bound = {"dependencies": {"lint": f"npm:{lint}@^1"}}
    registry.publish(program(name, calls="lint", files={"fix.rein": saying("Fix.")}, **bound))
    world.rein("install", name).ok()
    assert world.rein("diff", name).ok().stdout == f"an update would not change `{name}`\n"

    registry.publish(program(lint, "1.0.1", says="Lint it, then push."))
    files = {"go.sh": "#!/bin/sh\necho \x1b[2J\n", "logo.png": b"\x89PNG\0"}
    registry.publish(program(name, "2.0.0", calls="lint", files=files, **bound))
    before = world.snapshot(world.project)
    within = world.rein("diff", name, "--json").ok().json
    assert within["interface"] == []
    assert [(f["program"], f["file"]) for f in within["files"]] == [
        (f"{name} > lint", "main.rein"),
        (f"{name} > lint", "package.json"),
    ]
    shown = world.rein("diff", name, "--latest").ok().stdout
    in_order = [
        f"{name} 1.0.0 → 2.0.0",
        "breaking  the public function `fix` is gone",
        "fix.rein (removed)",
        "go.sh (added, now executable)",
        "+echo \\x1b[2J",
        "logo.png (added, not shown: it is not UTF-8 text)",
        "-  return `Lint it.`;\n+  return `Lint it, then push.`;",
    ]
    assert sorted(in_order, key=shown.index) == in_order
    assert world.snapshot(world.project) == before


def test_it_finds_a_users_git_program_and_says_that_the_next_would_not_run(world):
    world.rein("install", "-g", world.repository("notes", program("notes"))).ok()
    world.repository("notes", {"main.rein": calling("absent")})
    found = world.rein("diff", "notes").ok()
    assert world.git("sources/notes", "rev-parse", "HEAD")[:7] in found.stdout
    assert "+  return @absent;" in found.stdout
    assert "`notes` would not run" in found.stderr
    world.repository("notes", {"main.rein": None})
    assert "main.rein (removed)" in world.rein("diff", "-g", "notes").ok().stdout


def test_a_name_that_is_not_installed_is_an_error(world):
    world.write(world.scope / "notes", program("notes"))
    world.rein("diff", "notes").refused("it is a folder program")
    world.rein("diff", "nots").refused("did you mean `notes`?")
    world.rein("diff", "-g", "notes").refused("not installed in the user scope")


def test_it_offers_latest_only_where_that_would_go_farther(world):
    source = world.repository("notes", program("notes"), tag="v1.0.0")
    world.rein("install", source, f"ranged@{source}#semver:^1").ok()
    assert world.rein("diff", "ranged").ok().stderr == ""
    world.repository("notes", program("notes", "2.0.0"), tag="v2.0.0")
    assert world.rein("diff", "notes").ok().stderr == ""
    assert "--latest" in world.rein("diff", "ranged").ok().stderr


def test_in_a_fresh_clone_there_is_nothing_to_compare_with(world):
    world.install("notes")
    world.rein("diff", "notes", cwd=world.clone()).refused("not there", "`rein install`")
