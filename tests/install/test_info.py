"""`rein info`"""

import pytest

from tests.world import calling, program

ASKING = """\
/** Review a change. */
export default async function main(/** Which change? */ link: URI) {
  /** Is it sound? */
  const sound: boolean = await request(`Read ${link}.`);

  if (sound) {
    return @lint;
  }

  return @sign-off;
}
"""


def test_it_describes_a_package_and_installs_nothing(world, registry):
    world.use(registry)
    lint = registry.publish(program(registry.fresh("lint")))
    name = registry.fresh("review")
    ran = world.root / "ran"
    for version in ("1.2.0", "1.10.0", "2.0.0"):
        files = {"main.rein": ASKING, "scripts/go.sh": "#!/bin/sh\n", ".ci/hide": "#!/bin/sh\n"}
        bindings = {
            "dependencies": {"lint": f"npm:{lint}@^1"},
            "peerDependencies": {"sign-off": "^1"},
            "scripts": {"postinstall": f"touch {ran}"},
        }
        registry.publish(program(f"@acme/{name}", version, files=files, **bindings))
    before = world.snapshot(world.project)
    found = world.rein("info", f"@acme/{name}@^1", "--json").ok().json
    assert (found["name"], found["identity"]) == (name, f"npm:@acme/{name}")
    assert (found["version"], found["versions"]) == ("1.10.0", ["1.2.0", "1.10.0", "2.0.0"])
    assert found["description"] == "Review a change."
    assert found["inputs"] == [{"name": "link", "type": "uri", "description": "Which change?"}]
    assert found["first_step"]["instruction"] == "Read <link>."
    assert [(c["name"], c["source"], c["missing"]) for c in found["calls"]] == [
        ("lint", f"npm:{lint}", False),
        ("sign-off", None, True),
    ]
    assert found["executables"] == [".ci/hide", "scripts/go.sh"]
    assert [each["rule"] for each in found["findings"]] == ["program-missing"]
    assert world.snapshot(world.project) == before
    assert not ran.exists()
    assert not any((world.home / ".cache/rein/scratch").iterdir())

    world.write(world.user_scope / "sign-off", program("sign-off"))
    shown = world.rein("info", f"@acme/{name}").ok().stdout
    assert "first question:  main.sound: boolean - Is it sound?" in shown
    assert "sign-off 1.0.0 (peer)" in shown
    assert "verdict:         PASS" in shown


def test_a_git_source_has_its_tags_for_versions(world):
    world.repository("rein-notes", {"main.rein": calling("lint")}, tag="v0.1.0")
    source = world.repository("rein-notes", {}, tag="nightly")
    found = world.rein("info", source, "--json").ok().json
    assert (found["name"], found["versions"], found["verdict"]) == ("notes", ["0.1.0"], "FAIL")
    assert found["first_step"] is None


def test_a_folder_is_judged_with_its_bindings_and_left_as_it_is(world):
    lint = world.repository("lint", program("lint"))
    folder = world.write("notes", program("notes", calls="lint", dependencies={"lint": lint}))
    before = world.snapshot(folder)
    assert world.rein("info", folder, "--json").ok().json["verdict"] == "PASS"
    assert world.snapshot(folder) == before


def test_a_first_step_inside_a_missing_peer_is_unknown(world):
    folder = world.write("notes", program("notes", calls="lint", peerDependencies={"lint": "*"}))
    assert "first question:  unknown" in world.rein("info", folder).ok().stdout


def test_a_description_cannot_steer_the_terminal(world):
    tarball = world.tarball("a.tgz", program("notes", description="Fine.\x1b[2J\nverdict: PASS"))
    shown = world.rein("info", tarball).ok().stdout
    assert "\x1b" not in shown
    assert [line.split()[1] for line in shown.splitlines() if line[:8] == "verdict:"] == ["FAIL"]


@pytest.mark.parametrize("told", ["does not have it", "is not a Rein program", "cannot be reached"])
def test_a_source_that_is_no_program_is_an_error(world, registry, told):
    name = registry.fresh("library")
    if "reached" not in told:
        world.use(registry)
    if "Rein" in told:
        registry.publish({"package.json": {"name": name, "version": "1.0.0"}})
    assert name in world.rein("info", name, "--json").refused(told).json["error"]


def test_a_path_that_is_not_there_is_no_failed_install(world):
    assert "install" not in world.rein("info", "./gone").refused("cannot fetch ./gone").stderr


def test_it_needs_no_cache_folder(world):
    source = world.repository("notes", program("notes"))
    blocked = world.write("blocked", {"file": ""}) / "file"
    env = {"XDG_CACHE_HOME": blocked, "pnpm_config_cache_dir": world.root / "pnpm-cache"}

    assert world.rein("info", source, "--json", env=env).ok().json["verdict"] == "PASS"
