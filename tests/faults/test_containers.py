"""A scope works where containers put it: in a lower layer, and with a volume for its packages."""

from tests.faults.rounds import assert_tidy, observe
from tests.world import program, saying, write


def test_each_change_works_on_a_scope_in_a_lower_layer(world, mounts):
    world.install("triage")
    more = world.repository("more", program("more"))
    clone = world.clone()
    world.repository("triage", program("triage", "1.1.0"))
    steps = [
        (["install", "--frozen"], {"triage": "triage 1.0.0"}),
        (["install", more], {"triage": "triage 1.0.0", "more": "more 1.0.0"}),
        (["update"], {"triage": "triage 1.1.0", "more": "more 1.0.0"}),
        (["uninstall", "triage"], {"more": "more 1.0.0"}),
    ]

    for args, state in steps:
        mounts.layer(clone)
        assert world.rein(*args, cwd=clone).ok().stderr == ""
        assert observe(clone) == state
        assert_tidy(clone / "rein/npm")


def test_programs_and_edits_stay_in_a_volume(world, mounts):
    world.install("triage")
    clone = world.clone()
    modules = clone / "rein/npm/node_modules"
    volume = mounts.volume(modules)
    world.rein("install", cwd=clone).ok()
    write(modules / "triage", {"main.rein": saying("my way")})
    world.install("more")
    world.commit(world.project)
    mounts.unmount(modules)

    world.git(clone, "pull", "--quiet")
    mounts.mount("none", volume, modules, "bind")
    world.rein("install", cwd=clone).ok()

    assert observe(clone) == {"triage": "my way", "more": "more 1.0.0"}
    assert (volume / "triage/main.rein").read_text() == saying("my way")
    assert (volume / "more/main.rein").exists()
