"""The step protocol: keys, traces, texts and the checks of answers and inputs."""

import json
from itertools import permutations

import pytest

from reinpm.language.formats import FORMATS
from reinpm.runs.launch import launch
from tests.world.in_process import function, runnable, scope_with

BOTH = ["main.a", "main.b"]
TWO = "interface Two {\n/** A? */ a: boolean\n/** B? */ b: boolean\n}\n"
TEXT = "/** What? */ text: string"
RESULT = """interface Result {
/** Where? */ link: URI
/** Good? */ good: boolean
/** How big? */ size: "s" | "l"
}
"""


def asking(name, work="request(`Do.`)", type="boolean"):
    return f"/** Well? */\nconst {name}: {type} = await {work};\n"


def branch(condition, then="`Yes.`", otherwise="`No.`"):
    return f"if ({condition}) {{ return {then}; }}\nreturn {otherwise};"


@pytest.fixture
def start(tmp_path):
    return lambda main, **others: runnable(
        tmp_path, {"main.rein": main} | {f"{name}.rein": text for name, text in others.items()}
    )


def test_a_question_is_asked_only_when_the_path_reads_it(start):
    program = start(function(branch("a || !b"), "{ a, b }: Two", head=TWO))
    assert program.step({}, {"main.b": "no"})["key"] == "main.a"
    assert program.step({}, {"main.a": "YES"})["instruction"] == "Yes."
    assert program.step({}, {"main.a": False})["key"] == "main.b"
    assert program.step({}, {"main.a": False, "main.b": "True"})["instruction"] == "No."


def test_a_given_question_is_not_asked(start):
    second = function(branch("a && b"), "{ a, b }: Two", head=TWO)
    program = start(function("return @./second(a=true);"), second=second)
    assert program.step({}, {})["key"] == "second.b"
    assert program.step({}, {"second.a": True})["kind"] == "error"


def test_awaits_stack_their_prefixes_and_are_not_walked_once_answered(start, tmp_path):
    files = {
        "main.rein": function(asking("plan", "@deploy") + branch("plan")),
        "programs/deploy/main.rein": function("return @./pick;"),
        "programs/deploy/pick.rein": function(asking("zone", "@./ask") + "return `Deploy.`;"),
        "programs/deploy/ask.rein": function(branch("near"), "/** Near? */ near: boolean"),
    }
    program = runnable(tmp_path, files)
    inner = "main.plan>@deploy/pick.zone"
    step = program.step({}, {})
    assert step["key"] == f"{inner}>@deploy/ask.near"
    assert step["trace"] == ["main", "@deploy/main", "@deploy/pick", "@deploy/ask"]
    step = program.step({}, {step["key"]: True})
    assert step["instruction"] == f"Yes.\n\nThen answer `{inner}` with the result."
    step = program.step({}, {inner: True})
    assert (step["key"], step["function"]) == ("main.plan", "main")
    assert step["program_dir"] == str(tmp_path / "deploy")
    step = program.step({}, {"main.plan": False})
    assert (step["instruction"], step["trace"]) == ("No.", ["main"])


def test_a_retry_asks_again_for_as_long_as_it_is_answered(start):
    program = start(function(asking("passed") + branch("passed", otherwise="@./main")))
    assert program.step({}, {"main.passed": False})["key"] == "main#2.passed"
    answers = {"main.passed": False} | {f"main#{n}.passed": False for n in range(2, 10_001)}
    assert program.step({}, answers)["key"] == "main#10001.passed"
    assert program.step({}, answers | {"main#64.passed": True})["kind"] == "done"


def test_a_long_chain_reaches_its_end(start):
    chain = {f"f{n}": function(f"return @./f{n + 1};", name=f"f{n}") for n in range(200)}
    step = start(function("return @./f0;"), **chain, f200=function(name="f200")).step({}, {})
    assert (step["instruction"], len(step["trace"])) == ("Go.", 202)


@pytest.mark.parametrize(
    "again", ["return @./main(text=`${text}!`);", asking("x", "@./main(text=text)") + branch("x")]
)
def test_a_walk_that_could_never_end_is_an_error_at_once(start, again):
    step = start(function(again, TEXT)).step({"text": "a"}, {})
    assert "would never end" in step["message"]
    assert step["trace"] == ["main"]


def test_a_function_may_be_entered_again_unasked_with_other_arguments(start):
    flip = function(branch("a", otherwise="@./flip(a=true)"), "/** A? */ a: boolean", name="flip")
    step = start(function("return @./flip(a=false);"), flip=flip).step({}, {})
    assert (step["instruction"], step["trace"]) == ("Yes.", ["main", "flip", "flip"])


def test_another_entry_takes_any_key_of_its_program(tmp_path):
    files = {
        "main.rein": function(branch("a", "@./f"), "/** A? */ a: boolean"),
        "f.rein": function(branch("b"), "/** B? */ b: boolean", name="f"),
    }
    program = launch(*scope_with(tmp_path, files), "f")
    assert program.step({}, {"main.a": "yes"}).key == "f.b"
    assert program.step({}, {"main.a": "maybe"}).error.code == "answer-invalid"
    assert program.step({}, {"main.c": "yes"}).error.code == "key-unknown"


@pytest.mark.parametrize("value", ["no", "maybe"])
def test_the_order_of_the_answers_changes_no_byte(start, value):
    program = start(function(branch("a && b"), "{ a, b }: Two", head=TWO))
    one, other = (program.step({}, dict.fromkeys(keys, value)) for keys in permutations(BOTH))
    assert json.dumps(one) == json.dumps(other)
    assert list(other["answers"]) == BOTH


def test_the_digest_is_of_the_texts_and_not_of_where_they_lie(tmp_path):
    def digest(place, text, **manifest):
        files = {"main.rein": function("return @go;"), "package.json": manifest}
        files["programs/go/main.rein"] = function(f"return `{text}`;")
        return runnable(tmp_path / place, files).step({}, {})["digest"]

    assert digest("a", "Go.") == digest("b", "Go.", version="2.0.0") != digest("a", "Stop.")


@pytest.mark.parametrize(
    "key", ["main.c", "other.a", "main#2.a", "main#1.a", "main.a>main.a", "a", "", ">", "main#x.a"]
)
def test_a_key_that_no_walk_could_ask_is_an_error(start, key):
    step = start(function(branch("a && b"), "{ a, b }: Two", head=TWO)).step({}, {key: True})
    assert (step["kind"], step["key"]) == ("error", key)
    assert "`main.a` and `main.b`" in step["message"]


def test_a_wrong_value_is_an_error_even_off_the_path(start):
    program = start(function(branch("a && b"), "{ a, b }: Two", head=TWO))
    step = program.step({}, {"main.a": False, "main.b": 1})
    assert (step["kind"], step["key"]) == ("error", "main.b")
    assert "`yes`" in step["message"]


def test_a_struct_answer_has_exactly_its_fields(start):
    body = asking("result", type="Result") + "return `${result.link} ${result.size}`;"
    program = start(function(body, head=RESULT))
    fields = program.step({}, {})["response"]["fields"]
    assert [(f["type"], f["options"]) for f in fields] == [
        ("uri", None),
        ("boolean", None),
        ("union", ["s", "l"]),
    ]
    step = program.step({}, {"main.result": '{"link": "a:b", "good": "no", "size": "l"}'})
    good = step["answers"]["main.result"]
    assert (step["instruction"], good) == ("a:b l", {"link": "a:b", "good": "no", "size": "l"})
    for wrong in ("{", [], {}, *(good | c for c in ({"link": ""}, {"size": "m"}, {"more": 1}))):
        assert program.step({}, {"main.result": wrong})["key"] == "main.result"
        assert program.step({}, {"main.result": wrong})["kind"] == "error"


def test_inputs_are_all_given_and_stay_text(start):
    program = start(function("return askUser(question=`${text}?`);", TEXT))
    assert program.step({"text": "${text}\\n"}, {})["instruction"] == "Ask the user: ${text}\\n?"
    assert "text: What?" in program.step({}, {})["message"]
    assert "no input `other`" in program.step({"text": "", "other": ""}, {})["message"]
    assert "--input text=" in program.step({}, {"main.text": "x"})["message"]
    assert "not UTF-8" in program.step({"text": "caf\udce9"}, {})["message"]
    assert "takes a string" in program.step({"text": 1}, {})["message"]


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("One\n    two\n      three\n\n    four", "One\ntwo\n  three\n\nfour"),
        ("  One\\n    two\n  three", "  One\n    two\nthree"),
        ("\\`a\\` \\${b} $c \\\\n", "`a` ${b} $c \\n"),
        ("a // b /* c */", "a // b /* c */"),
    ],
)
def test_a_text_loses_its_indent_and_its_escapes(start, raw, expected):
    assert start(function(f"return `{raw}`;")).step({}, {})["instruction"] == expected


def test_a_doc_ends_at_its_first_tag(start):
    doc = "/**\n * One\n *   two\n *\n *\n * three\n * @see four\n * five\n */ a: boolean"
    assert start(function(branch("a"), doc)).step({}, {})["description"] == "One\n  two\n\nthree"


def test_templates_nest_and_add_nothing_to_the_trace(start):
    main = function("return delegate(task=@./say(text=@./say(text=`x`)), model=`m`);")
    step = start(main, say=function("return `<${text}>`;", TEXT)).step({}, {})
    assert step["instruction"] == "Delegate this task to a subagent.\nModel: m\nTask: <<x>>"
    assert step["trace"] == ["main"]


def test_a_text_that_doubles_is_refused_at_the_limit(start):
    program = start(function(asking("x") + branch("x", "@./main(text=`${text}${text}`)"), TEXT))
    answers = {"main.x": True} | {f"main#{n}.x": True for n in range(2, 30)}
    step = program.step({"text": "é"}, answers)
    assert "1 MiB" in step["message"]
    assert len(step["trace"]) == 20


FORMAT_SAMPLES = {
    "Uri": ("https://acme.test/a", "a b"),
    "UriReference": ("../a", "\\\\a"),
    "UriTemplate": ("/a/{b}", "/a/{b"),
    "Iri": ("https://acme.test/é", "é"),
    "IriReference": ("é", "\\\\é"),
    "Email": ("dev@acme.test", "dev"),
    "IdnEmail": ("dév@acme.test", "dév"),
    "Hostname": ("acme.test", "-acme"),
    "IdnHostname": ("bücher.test", "-bücher"),
    "Ipv4": ("127.0.0.1", "127.0.0.256"),
    "Ipv6": ("::1", ":::1"),
    "Date": ("2028-02-29", "2027-02-29"),
    "Time": ("10:00:00Z", "10:00"),
    "DateTime": ("2027-01-02T10:00:00Z", "2027-01-02"),
    "Duration": ("P1DT2H", "1D"),
    "Uuid": ("123e4567-e89b-12d3-a456-426614174000", "123"),
    "JsonPointer": ("/a/0", "a"),
    "RelativeJsonPointer": ("1/a", "/a"),
    "Regex": ("a+", "a("),
}


@pytest.mark.parametrize("format", FORMATS)
def test_a_format_type_is_checked_at_the_start_and_at_a_call(start, format):
    typed = function("return askUser(question=text);", TEXT.replace("string", format))
    good, bad = FORMAT_SAMPLES[format]
    for program in start(typed), start(function("return @./typed(text=text);", TEXT), typed=typed):
        assert program.step({"text": good}, {})["kind"] == "done"
        assert f"`{FORMATS[format]}`" in program.step({"text": bad}, {})["message"]
