"""The tree keeps the whole text, and a syntax error costs only the part that it is in."""

import random

import pytest

from reinpm.analysis.names import linked_units
from reinpm.analysis.workspace import without_scopes
from reinpm.language.lines import Lines
from reinpm.language.names import Names, occurrence_at, occurrences_in, values_at
from reinpm.language.parser import parse
from reinpm.language.tokens import tokenize
from reinpm.language.tree import Doc, children, walk
from tests.benchmarks.workloads import typical
from tests.language.generated import generate
from tests.language.test_properties import damaged
from tests.language.test_rules import ASK, BRANCH, FLAG, PAIR, SWITCH, TAKES, main
from tests.world.in_process import findings, function, rules, runnable


def units(folder, files):
    findings(folder, files)
    workspace = without_scopes()
    return linked_units(workspace, workspace.copy_of(workspace.locate(str(folder), "./p")))


def spelled(occurrence):
    return occurrence.unit.file.lines.text[slice(*occurrence.span)]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_tokens_comments_and_blanks_are_the_whole_text(newline):
    for seed in range(150):
        text = generate(seed % 20, "import")["main.rein"].replace(";\n", "; // so\n")
        text = (damaged(text, random.Random(seed)) if seed >= 20 else text).replace("\n", newline)
        file = parse(Lines(text), "main")
        kept = [*zip(file.tokens.starts, file.tokens.ends, strict=True), *file.comments]
        joined = "".join(text[at:end] for at, end in sorted(kept))
        assert "".join(joined.split()) == "".join(text.split()), seed
        for node in walk(file):
            assert 0 <= node.at <= node.end <= len(text), seed
            for child in () if file.errors else children(node):
                is_inside = node.at <= child.at and child.end <= node.end
                assert is_inside or isinstance(child, Doc), seed


def test_a_finding_has_its_exact_range_in_a_file_with_crlf(tmp_path):
    text = function("return `é😀\n and ${gone.away}`;").replace("\n", "\r\n")
    [finding] = findings(tmp_path, {"main.rein": text.encode()})
    assert text[slice(*finding.span)] == "gone.away"
    assert ((finding.line, finding.column), finding.end) == ((4, 8), (4, 17))


@pytest.mark.parametrize(
    "broken",
    [
        "let x = 1;",
        "/** It. */\nconst x: boolean = await ;",
        "if (flag > 3) {\nreturn `A.`;\n}",
        "if (flag) {\nreturn `Never closed;\n}",
        "if (flag) {\nreturn `Run `npm test`, it's ``quick``.`;\n}",
        "if (flag) {\nreturn @./next({ a: 1 });\n}",
        "for (;;) {\n}",
        "switch (flag {\ncase 'a':\nreturn `A.`;\n}",
        "/* A remark. */",
    ],
)
def test_a_broken_statement_hides_no_later_finding(broken, tmp_path):
    files = main(f"{broken}\n\nreturn `${{gone}}`;", FLAG)
    assert rules(tmp_path, files) == ["syntax-error", "name-unknown"]


def test_each_broken_part_is_reported(tmp_path):
    head = 'import * as a from "./a";\n' + PAIR.replace("flag:", "flag?:")
    body = BRANCH.replace("`A.`", '"A."').replace("`B.`", "`${text}` + a")
    assert rules(tmp_path, main(body, "{ flag, text }: Pair", head=head)) == ["syntax-error"] * 4


def test_one_missing_bracket_is_one_finding(tmp_path):
    text = typical()
    brackets = (at for token, at, _ in zip(*tokenize(text), strict=True) if token in [*"()}"])
    for at in brackets:
        assert rules(tmp_path, {"main.rein": text[:at] + text[at + 1 :]}) == ["syntax-error"], at


def test_a_half_typed_file_keeps_its_names(tmp_path):
    unit = units(tmp_path, main(ASK + "/** It? */\nconst more: boolean = await \nif (do", FLAG))[
        "main"
    ]
    end = unit.file.lines.text.index("if (do") + 6
    assert list(values_at(unit, end)) == ["flag", "done", "more"]


def test_any_beginning_of_a_program_parses_and_resolves(tmp_path):
    text = function(ASK + SWITCH, "{ flag, text }: Pair", head=PAIR)
    for length in range(0, len(text) - 1, 3):
        unit = units(tmp_path, {"main.rein": text[:length]})["main"]
        assert all(spelled(each) == each.symbol.name for each in occurrences_in(unit))
        values_at(unit, length)


def test_a_field_is_found_in_its_struct_its_reads_and_its_callers(tmp_path):
    head = 'import { takes as go } from "./takes";\n'
    body = "if (flag) {\nreturn go(text=`a`, flag=flag);\n}\n\nreturn @./takes(text=`b`);"
    found = units(tmp_path, main(body, FLAG, head=head, others={"takes.rein": TAKES}))
    names, text = Names(found.values()), found["main"].file.lines.text

    def places(word):
        symbol = occurrence_at(found["main"], text.index(word)).symbol
        return [(o.unit.name, spelled(o), o.role) for o in names.occurrences(symbol)]

    in_takes = [("takes", "text", role) for role in ("definition", "use", "use")]
    assert places("text=") == [("main", "text", "use")] * 2 + in_takes
    assert places("flag);") == [("main", "flag", role) for role in ("definition", "use", "use")]
    assert places("go(") == [("main", "go", "definition"), ("main", "go", "use")]
    assert [word for _, word, _ in places("@./takes")] == (
        ["takes", "go", '"./takes"', "go", "@./takes", "takes"]
    )


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        (main(ASK.replace("boolean", "number") + "return `Go.`;"), "Rein has no numbers"),
        (main(BRANCH.replace("flag", "lines > 800"), "/** N. */ lines: string"), "no numbers"),
        (main("return @./next(count=3);"), "no numbers"),
        (main("return askUser(question=c);", '/** C. */ c: string = "#dev"'), "no default values"),
        (main(head=PAIR.replace("string", 'string = "#dev"')), "no default values"),
        (main(BRANCH, "{ flag = true, text }: Pair", head=PAIR), "no default values"),
        (main("return `Run `npm test` now.`;"), "escape each backtick"),
        (main("return `Run:\n```sh\nnpm test\n```\nand stop.`;"), "escape each backtick"),
        (main(ASK.replace("Do.", "Run `ls`") + "return `Go.`;"), "escape each backtick"),
        (main("return self_improve(then=@./main);"), "`self_improve` is not supported"),
        (main("return then;", f"{FLAG},\n/** Next. */ then: @"), "a callback parameter"),
        (
            main(
                "return @./next(then=@./main);",
                others={"next.rein": function("return then;", "/** Next. */ then: @")},
            ),
            "a callback parameter",
        ),
    ],
)
def test_a_new_authors_mistake_gets_one_finding_that_names_it(files, advice, tmp_path):
    [finding] = findings(tmp_path, files)
    assert advice in f"{finding.fault.message} {finding.fault.fix}"


@pytest.mark.parametrize(
    ("comment", "text"),
    [
        ("/** *.log files are gone? */", "*.log files are gone?"),
        ("/** **Never** push? */", "**Never** push?"),
        ("/**\n * *.log files\n * **gone**?\n */", "*.log files\n**gone**?"),
        ("/**\n  **Never** push?\n  *.log too\n*/", "**Never** push?\n*.log too"),
        ("/**\n  All of these?\n  * one\n  * two\n*/", "All of these?\n* one\n* two"),
        ("/**\n *Is it\n *\n *so?\n */", "Is it\n\nso?"),
    ],
)
def test_a_doc_comment_keeps_each_star_that_is_not_its_margin(comment, text, tmp_path):
    program = runnable(tmp_path, main(BRANCH, f"{comment} flag: boolean"))
    assert program.step({}, {})["description"] == text
