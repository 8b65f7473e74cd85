"""A change of names reaches a test file, and nothing else in it changes."""

from reinpm.authoring.testing.renaming import rename_keys

BEFORE = """\
# About it.
[[case]]
name = "fix.isOk stays in a name"
inputs = {prLink="7",  other = 'x'}  # the inputs
answers = { "fix.isOk" = false, 'main.plan>fix#2.isOk' = true, "fix.r" = { theUrl = "u" } }
says = [
  "See <prLink>",  # why
  'and <theUrl>, not <b>',
]
ends = "<prLink>"

[[case]]
name = "tables"

[case.answers]
  "fix.isOk"   = true  # kept
"main.x" = "fix.isOk"

[case.answers."fix.r"]  # a struct
theUrl = "u"
"""
AFTER = """\
# About it.
[[case]]
name = "fix.isOk stays in a name"
inputs = {pr_link="7",  other = 'x'}  # the inputs
answers = { "ci/fix.is_ok" = false, "main.plan>ci/fix#2.is_ok" = true, "ci/fix.r" = { url = "u" } }
says = [
  "See <pr_link>",  # why
  "and <url>, not <b>",
]
ends = "<pr_link>"

[[case]]
name = "tables"

[case.answers]
  "ci/fix.is_ok"   = true  # kept
"main.x" = "fix.isOk"

[case.answers."ci/fix.r"]  # a struct
url = "u"
"""


def renamed(text):
    return rename_keys(
        text,
        lambda key: key.replace("fix", "ci/fix").replace("isOk", "is_ok"),
        field=lambda key, name: "url" if (key, name) == ("fix.r", "theUrl") else name,
        inputs={"prLink": "pr_link"},
        strings={"theUrl": "url"},
    )


def test_keys_fields_and_inputs_are_renamed_in_place():
    assert renamed(BEFORE) == AFTER
    assert renamed(BEFORE.replace("\n", "\r\n")) == AFTER.replace("\n", "\r\n")


def test_a_table_that_is_written_in_pieces_is_renamed_too():
    dotted = '[[case]]\nanswers."fix.isOk" = true\nname = "n"\nanswers."fix.r".theUrl = "u"\n'
    assert renamed(dotted) == (
        '[[case]]\nanswers."ci/fix.is_ok" = true\nname = "n"\nanswers."ci/fix.r".url = "u"\n'
    )


def test_what_needs_no_change_or_is_no_test_file_stays():
    for text in AFTER.replace("fix", "mend"), "[[case]\n", "case = 1\n", "case = [1]\n", "":
        assert renamed(text) == text
