"""`rein check --format github` and `--format sarif`."""

import json
import re
from urllib.parse import unquote

import jsonschema_rs
import pytest

from reinpm.cli.ci_formats import print_command
from tests.world import calling, program, saying, tools
from tests.world.in_process import function

ODD = "a,b: 100%0A é\n::add-mask::x ##[error][y](z){0}"


def commands(text):
    """Each line as the runner reads it. Any but a command fails the test."""
    found = []
    for line in text.splitlines():
        name, pairs, message = re.fullmatch(r"::(\w+) ?(.*?)::(.*)", line).groups()
        properties = (pair.split("=", 1) for pair in pairs.split(",") if pair)
        found.append((name, {key: unquote(value) for key, value in properties}, unquote(message)))
    return found


@pytest.fixture
def faulty(world):
    """A program with an error and a warning."""
    unused = function(name="unused")
    return world.write(world.scope / "top", {"main.rein": calling("gone"), "unused.rein": unused})


def test_each_finding_is_an_annotation_at_its_place_in_the_repository(world, faulty):
    done = world.rein("check", "--format", "github", cwd=faulty).refused()
    *lines, verdict = done.stdout.splitlines()
    error, warning = commands("\n".join(lines))
    place = {"file": "rein/top/main.rein", "line": "3", "endLine": "3", "col": "10"}
    assert error[:2] == ("error", {"title": "program-missing", **place, "endColumn": "15"})
    assert error[2].startswith("rein/top/main.rein:3:10: ")
    assert "\nfix: " in error[2]
    assert (warning[0], warning[1]["file"]) == ("warning", "rein/top/unused.rein")
    assert verdict == "FAIL: 1 error, 1 warning"


def test_any_text_stays_one_value_of_one_command(capsys):
    print_command("error", f"{ODD}\r\x1b[2J\x85", file=ODD)
    assert commands(capsys.readouterr().out) == [("error", {"file": ODD}, rf"{ODD}\r\x1b[2J\x85")]


def test_a_name_adds_no_command_in_a_finding_or_an_error(world):
    world.write(world.project / ODD, {"main.rein": calling("gone")})
    found = world.rein("check", f"./{ODD}", "--format=github").refused()
    [(_, properties, _)] = commands(found.stdout.removesuffix("FAIL: 1 error\n"))
    assert properties["file"] == f"{ODD}/main.rein"
    failed = world.rein("check", f"./no {ODD}", "--format=github").refused()
    [(name, properties, _)] = commands(failed.stdout + failed.stderr)
    assert (name, properties) == ("error", {"title": "program-unknown"})


@pytest.mark.parametrize("form", ["github", "sarif"])
def test_the_exit_code_is_that_of_the_text(world, form):
    world.write("project", {"main.rein": saying("Go."), "unused.rein": function(name="unused")})
    options = [[], ["--strict"], ["--json"]]
    assert [world.rein("check", "--format", form, *each).code for each in options] == [0, 1, 2]


@pytest.mark.pnpm
def test_sarif_fits_its_published_schema(world, faulty):
    # Its pattern for `language`, which we do not write, has a stray bracket that no regex takes.
    schema = json.loads(tools.sarif_schema().read_text("utf-8-sig").replace("{2}]?$", "{2}?$"))
    validator = jsonschema_rs.validator_for(schema, validate_formats=True)

    def run_of(*args):
        log = world.rein("check", *args, "--format", "sarif", cwd=faulty).json
        validator.validate(log)
        assert not validator.is_valid(log | {"runs": [{"results": []}]})
        return log["runs"][0]

    def place(result):
        return result["locations"][0]["physicalLocation"]

    run = run_of()
    error, warning = run["results"]
    assert (error["level"], warning["level"]) == ("error", "warning")
    assert {rule["id"] for rule in run["tool"]["driver"]["rules"]} == {
        "program-missing",
        warning["ruleId"],
    }
    assert place(error) == {
        "artifactLocation": {"uri": "rein/top/main.rein"},
        "region": {"startLine": 3, "startColumn": 10, "endLine": 3, "endColumn": 15},
    }

    outside = world.write(ODD, {"main.rein": calling("gone")})
    [result] = run_of(outside)["results"]
    assert unquote(place(result)["artifactLocation"]["uri"]) == f"file://{outside}/main.rein"
    assert r"\[y\](z){{0}}" in result["message"]["text"]
    assert run_of(world.write("sound", program("sound")))["results"] == []
