"""`rein migrate imports`, and `rein check --deny-deprecated`."""

from reinpm.api import Context
from reinpm.api.operations.check import check
from reinpm.api.operations.migrate_imports import migrate_imports
from tests.language.test_rules import NEXT, SHARED
from tests.world import program
from tests.world.in_process import function
from tests.world.programs import write

BEFORE = """\
// Bake.

import   go from './next' // Old.
/** Work. */
export default async function main({ flag }: @./shared) {
  /** Hot? */
  const heat: boolean = await @./oven/heat;

  if (heat)   { return @deploy; }

  if (flag) { return @./oven/heat }

  /** Back? */
  const back: boolean = await @deploy/roll_back;

  if (back) { return go; }

  return @./next; // as @./next says
}
"""
AFTER = """\
// Bake.

import   { next as go } from './next' // Old.
import { Shared } from "./shared.struct";
import { heat as ovenHeat } from "./oven/heat";
import { main as deploy } from "deploy";
/** Work. */
export default async function main({ flag }: Shared) {
  /** Hot? */
  const heat: boolean = await ovenHeat;

  if (heat)   { return deploy; }

  if (flag) { return ovenHeat }

  /** Back? */
  const back: boolean = await @deploy/roll_back;

  if (back) { return go; }

  return go; // as @./next says
}
"""
FILES = program("p", dependencies={"deploy": "^1"}) | {
    "main.rein": BEFORE,
    "next.rein": NEXT,
    "oven/heat.rein": function(name="heat"),
    "shared.struct.rein": SHARED,
    "node_modules/deploy/main.rein": function("return @./roll_back;"),
    "node_modules/deploy/roll_back.rein": NEXT,
}


def test_it_rewrites_only_the_references_and_warns_of_one_that_stays(world):
    folder = world.write("p", FILES)
    with world.unchanged(folder):
        assert world.rein("migrate", "imports", "--check", cwd=folder)[:2] == (1, "main.rein\n")
    result = world.rein("migrate", "imports", "./p", cwd=folder.parent).ok()
    assert "`@deploy/roll_back` stays" in result.stderr
    assert (folder / "main.rein").read_text() == AFTER
    assert world.rein("migrate", "imports", "--check", cwd=folder)[:2] == (0, "")


def test_the_first_import_goes_below_a_heading_comment_with_the_files_line_ends(tmp_path):
    text = ("// Head.\n\n// Of main.\n" + function("return @./next;")).replace("\n", "\r\n")
    migrate_imports(Context(write(tmp_path, {"main.rein": text.encode(), "next.rein": NEXT})))
    assert (tmp_path / "main.rein").read_bytes().decode() == text.replace("@./", "").replace(
        "// Of", 'import { next } from "./next";\r\n\r\n// Of'
    )


def test_a_missing_target_and_a_broken_file_stay_with_a_warning(tmp_path):
    files = {"main.rein": function("return @./gone;"), "bad.rein": function("return @./main(;")}
    done = migrate_imports(Context(write(tmp_path, files)))
    assert (done.changed, len(done.left_out)) == ([], 2)


def test_deny_deprecated_fails_each_old_spelling_of_the_program_itself(tmp_path):
    def failures(**options):
        found = check(Context(tmp_path), ".", **options).findings
        return [(f.fault.rule.id, f.line) for f in found if f.level == "fail"]

    write(tmp_path, FILES)
    assert failures() == []
    lines = 3, 5, 7, 9, 11, 14, 18
    assert failures(deny_deprecated=True) == [("deprecated-reference", line) for line in lines]
    assert failures(deny_deprecated=True, fix=True) == [("deprecated-reference", 17)]
