"""Format types in both spellings, and schema types wherever a format type can be."""

import json

import pytest

from reinpm.analysis.bundles import read_bundle, write_bundle
from reinpm.analysis.surface import breaks, surface_of
from reinpm.analysis.workspace import without_scopes
from reinpm.api import Context, as_json, check
from reinpm.api.operations.show import show
from reinpm.api.operations.test import test as run_tests
from reinpm.api.operations.tree import tree
from reinpm.language.formats import FORMATS, RESPELLED
from reinpm.runs.launch import launch
from tests.world.in_process import Stepper, findings, function, rules, runnable, scope_with

SKU = {"title": "Sku", "type": "string", "pattern": "^[A-Z]{3}-\\d{4}$"}
IMPORT = 'import { Sku } from "./sku.schema";\n'
ASK = "/** Which? */\nconst item: Item = await request(`Replace ${old}.`);\n"
ASK += "return `Use ${item.sku}.`;"


def ordering(schema=SKU, type="Sku", head=IMPORT):
    item = f"interface Item {{\n/** It. */ sku: {type};\n/** Why? */ why: string\n}}\n"
    main = function(ASK, f"\n/** The old one. */ old: {type}", head=head + item)
    return {"main.rein": main, "sku.schema.json": schema}


@pytest.mark.parametrize(("old", "new"), RESPELLED.items())
def test_both_spellings_of_a_format_give_the_same_step(tmp_path, old, new):
    shown = []
    for name in old, new:
        program = runnable(tmp_path, ordering(type=name, head=""))
        shown.append(program.step({"old": "\\ {"}, {})["message"])
    assert shown[0] == shown[1]
    assert f"`{FORMATS[new]}`" in shown[0]


def test_a_format_field_has_a_schema_and_no_other_field_does(tmp_path):
    step = runnable(tmp_path, ordering(type="Ipv4", head="")).step({"old": "192.0.2.1"}, {})
    sku, why = step["response"]["fields"]
    assert (sku["type"], sku["schema"]) == ("ipv4", {"type": "string", "format": "ipv4"})
    assert "schema" not in why | step["response"]


def test_a_struct_or_import_hides_a_format_of_its_name(tmp_path):
    body = "/** Well? */\nconst r: Uri = await request(`Look.`);\nreturn `${r.host}`;"
    own = function(body, head="interface Uri { /** It. */ host: Hostname }\n")
    assert rules(tmp_path, {"main.rein": own}) == []
    files = ordering(SKU | {"title": "Uuid"}, "Uuid", IMPORT.replace("Sku", "Uuid"))
    assert runnable(tmp_path, files).step({"old": "ABC-1234"}, {})["kind"] == "request"


def test_a_schema_type_is_tested_as_an_input_a_field_and_an_argument(tmp_path):
    assert rules(tmp_path, ordering()) == []
    program = runnable(tmp_path, ordering())
    field, _ = program.step({"old": "ABC-1234"}, {})["response"]["fields"]
    assert (field["type"], field["schema"]) == ("string", SKU)
    answer = {"main.item": {"sku": "XYZ-0001", "why": "w"}}
    assert program.step({"old": "ABC-1234"}, answer)["instruction"] == "Use XYZ-0001."
    inner = ordering()["main.rein"]
    caller = runnable(tmp_path, {"main.rein": function("return @./f(old=`no`);"), "f.rein": inner})
    for name, step in (
        ("old", program.step({"old": "no"}, {})),
        ("sku", program.step({"old": "ABC-1234"}, {"main.item": {"sku": "no", "why": "w"}})),
        ("old", caller.step({}, {})),
    ):
        assert all(told in step["message"] for told in (f"`{name}`", "`Sku`", "does not match"))


def test_the_struct_of_another_program_brings_its_own_schema(tmp_path):
    item = "/** An item. */\nexport default interface Item { /** It. */ sku: Code }\n"
    files = {
        "main.rein": function(
            ASK.replace("Item", "@shop/item"), "/** It. */ old: Sku", head=IMPORT
        ),
        "sku.schema.json": {"title": "Sku", "type": "string", "format": "date"},
        "programs/shop/main.rein": function(),
        "programs/shop/item.struct.rein": IMPORT.replace("Sku", "Sku as Code") + item,
        "programs/shop/sku.schema.json": SKU,
    }
    program = runnable(tmp_path, files)
    assert program.step({"old": "2001-02-03"}, {})["response"]["fields"][0]["schema"] == SKU
    assert "date" in program.step({"old": "2001-02-30"}, {})["message"]


def doubling(levels):
    parts = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(levels)}
    return SKU | {"$ref": "#/$defs/d0", "$defs": parts | {f"d{levels}": {}}}


@pytest.mark.parametrize(
    ("schema", "rule", "told"),
    [
        ('{\n"title": "Sku",\n}', "schema-invalid", "not valid JSON"),
        ("[]", "schema-invalid", "not a JSON object"),
        ("[" * 100_000, "schema-invalid", "limits"),
        ('{"title": "Sku", "type": "string", "x": NaN}', "schema-invalid", "limits"),
        ({"type": "string"}, "schema-invalid", "`title`"),
        (SKU | {"title": "Other"}, "import-name", "declares `Other`"),
        (SKU | {"pattern": "("}, "schema-invalid", "does not compile"),
        (SKU | {"format": "datum"}, "schema-invalid", "datum"),
        (SKU | {"title": "Sku", "description": "\ud800"}, "schema-invalid", "does not compile"),
        (SKU | {"$ref": "other.schema.json"}, "schema-invalid", "leaves the file"),
        (SKU | {"not": {"$dynamicRef": "other.json#a"}}, "schema-invalid", "leaves the file"),
        (SKU | {"$ref": "#/$defs/gone"}, "schema-invalid", "no path"),
        (SKU | {"allOf": [{"$ref": "#"}]}, "schema-invalid", "past the limit"),
        (doubling(30), "schema-invalid", "past the limit"),
        (SKU | {"description": "a\u202eb"}, "hidden-text", "U+202E"),
        (json.dumps(SKU | {"x": "\U000e0041"}, ensure_ascii=False), "hidden-text", "U+E0041"),
        (json.dumps(SKU).encode("utf-16"), "file-unreadable", "UTF-8"),
        (" " * (1 << 20) + json.dumps(SKU), "file-too-large", "1 MiB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_schema_is_one_finding(tmp_path, schema, rule, told):
    (finding,) = findings(tmp_path, ordering(schema))
    assert (finding.fault.rule.id, told in finding.fault.message) == (rule, True), finding.fault
    assert finding.file == ("main.rein" if rule == "import-name" else "sku.schema.json")


def test_a_schema_is_no_struct_answer_or_entry_and_must_be_there(tmp_path):
    answer = function(
        "/** It? */\nconst it: Sku = await request(`Go.`);\nreturn `A.`;", head=IMPORT
    )
    braces = function("return `${a}`;", "{ a }: Sku", head=IMPORT)
    assert rules(tmp_path, ordering() | {"main.rein": answer}) == ["answer-string"]
    assert rules(tmp_path, {"main.rein": braces}) == ["struct-unknown"]
    (gone,) = findings(tmp_path, ordering(None))
    assert "has no sku.schema.json" in gone.fault.message
    assert "entry-template" in rules(tmp_path, ordering() | {"rein.json": {"entry": "sku.schema"}})


@pytest.mark.parametrize("pattern", ["^(a+)+$", "^(?=a)(a|aa)+\\1$", "(?=(a+)+b)"])
def test_no_pattern_hangs_a_run(tmp_path, pattern):
    program = runnable(tmp_path, ordering(SKU | {"pattern": pattern}))
    for length in 4000, 1_000_000:
        assert "`Sku`" in program.step({"old": "a" * length + "!"}, {})["message"]


def test_a_file_as_editors_save_it_and_a_reference_inside_it_work(tmp_path):
    text = "\ufeff" + json.dumps(doubling(3), indent=2).replace("\n", "\r\n")
    assert runnable(tmp_path, ordering(text)).step({"old": "ABC-1234"}, {})["kind"] == "request"


def test_a_bundle_the_digest_and_show_hold_the_schema(tmp_path):
    program = runnable(tmp_path, ordering())
    copy = read_bundle(write_bundle(program.examination), f"{tmp_path}/p/b.rein")
    step = program.step({"old": "ABC-1234"}, {})
    assert Stepper(launch(without_scopes(), copy)).step({"old": "ABC-1234"}, {}) == step
    assert without_scopes().check([copy]).verdict == "PASS"
    assert not any(program.examination.other_files())
    other = runnable(tmp_path, ordering(SKU | {"maxLength": 8}))
    assert other.step({"old": "ABC-1234"}, {})["digest"] != step["digest"]
    assert "cannot be read" not in json.dumps(as_json(tree(Context(tmp_path), "./p")))
    shown = show(Context(tmp_path), "./p")
    assert [each["file"] for each in shown["files"]] == ["main.rein", "sku.schema.json"]


def test_an_unsaved_text_stands_in_for_a_schema(tmp_path):
    scope_with(tmp_path, ordering())
    report = check(Context(tmp_path, unsaved={"p/sku.schema.json": "{}"}), "./p")
    assert [finding.fault.rule.id for finding in report.findings] == ["schema-invalid"]


def test_only_a_change_to_what_fits_breaks_the_surface(tmp_path):
    def surface(schema):
        return surface_of(*scope_with(tmp_path, ordering(schema)))

    before = surface(SKU)
    assert breaks(before, surface(SKU | {"description": "New words."})) == []
    assert "differs in `maxLength`" in breaks(before, surface(SKU | {"maxLength": 5}))[0]


@pytest.mark.parametrize(
    "limits",
    [
        {"pattern": SKU["pattern"]},
        {"pattern": "^(fix|feat)/[^\\s/]+(\\.\\w+)?$", "minLength": 20},
        {"pattern": "^(?!main)(?<rest>.+)$", "examples": ["topic"]},
        {"enum": ["x", "y"]},
        {"format": "uuid"},
        {"maxLength": 2},
        {"anyOf": [{"const": "only"}]},
    ],
)
def test_a_failed_case_is_shown_with_a_sample_that_fits(tmp_path, limits):
    files = ordering({"title": "Sku", "type": "string", **limits})
    program = runnable(tmp_path, files | {"a.test.toml": '[[case]]\nname = "n"\nnever = ["Use"]'})
    (failure,) = run_tests(Context(tmp_path / "p")).failures
    assert program.step(*failure.example)["kind"] == "done"
