"""A rename or a move reaches the user's other programs, and the keys in their tests."""

import pytest
import pytest_asyncio
from pygls.exceptions import JsonRpcException

from tests.lsp.client import editing
from tests.world import calling

pytestmark = [pytest.mark.asyncio, pytest.mark.pnpm]

GREET = """\
/** Greet someone. */
export default async function main(/** Who. */ who: string) {
  /** How did it go? */
  const reply: @./reply = await request(`Wave at ${who}.`);

  if (reply.warm) {
    return @./say(it=reply.words);
  }

  return `Walk on.`;
}
"""
SAY = """\
interface Speech {
  /** What to say. */
  it: string;
  /** Are they far off? */
  far: boolean;
}

/** Say something. */
export default function say({ it, far }: Speech) {
  if (far) {
    return `Shout ${it}.`;
  }

  return `Say ${it}.`;
}
"""
REPLY = """\
/** A reply. */
export default interface Reply {
  /** Was it warm? */
  warm: boolean;
  /** What was said. */
  words: string;
}
"""
VISIT = """\
import { main } from "greet";

/** Visit someone. */
export default function visit() {
  return main(who=`a neighbour who lives at the far end of a very long road`);
}
"""
ECHO = """\
/** Answer a reply. */
export default function main({ warm, words }: @greet/reply) {
  if (warm) {
    return @greet/say(it=`${words}, and then a good many more words than that`);
  }

  return `Nod.`;
}
"""


def case(says, answers):
    return f'[[case]]\nname = "it shouts"\nsays = ["{says}"]\nanswers = {{ {answers} }}\n'


FAR = '"@greet/say.far" = true'
THROUGH_GREET = case("Shout <words>", f'"@greet/main.reply" = {{ warm = true }}, {FAR}')
SCOPE = {
    "greet/main.rein": GREET,
    "greet/say.rein": SAY,
    "greet/reply.struct.rein": REPLY,
    "visit/main.rein": VISIT,
    "visit/visit.test.toml": THROUGH_GREET,
    "echo/main.rein": ECHO,
    "echo/echo.test.toml": case("Shout <words>", f'"main.warm" = true, {FAR}'),
    # It reaches `greet` only through another.
    "tour/main.rein": calling("visit"),
    "tour/tour.test.toml": THROUGH_GREET,
}


@pytest_asyncio.fixture
async def editor(world):
    async with editing(world, world.write(world.scope, SCOPE)) as editor:
        yield editor


def assert_sound(editor):
    editor.save()
    editor.world.rein("check", "--all").ok()
    for name in ("visit", "echo", "tour"):
        assert editor.world.rein("test", name, "--json").ok().json["passed"] == 1


async def test_renames_reach_their_calls_and_their_tests(editor):
    await editor.rename("greet/main.rein", "wh¦o: string", "to")
    await editor.rename("greet/main.rein", "const rep¦ly", "heard")
    await editor.rename("greet/reply.struct.rein", "wa¦rm:", "kind")
    await editor.rename("echo/main.rein", "${wor¦ds}", "said")
    await editor.rename("greet/say.rein", "if (f¦ar)", "off")
    await editor.rename("visit/main.rein", "return ma¦in", "hail")
    await editor.rename("greet/say.rein", "function sa¦y", "tell")
    await editor.rename("echo/main.rein", "@greet/rep¦ly", "answer")
    assert "return hail(to=`a neighbour" in editor.text("visit/main.rein")
    assert editor.text("tour/tour.test.toml") == case(
        "Shout <said>", '"@greet/main.heard" = { kind = true }, "@greet/tell.off" = true'
    )
    assert_sound(editor)


async def test_they_follow_a_file_that_the_editor_moves(editor):
    editor.apply(await editor.will_move({"greet/say.rein": "greet/proclaim.rein"}))
    editor.move("greet/say.rein", "greet/proclaim.rein")
    assert "@greet/proclaim(" in editor.text("echo/main.rein")
    assert_sound(editor)


async def test_they_follow_the_move_that_mends_a_misplaced_function(editor, world):
    files = {"main.rein": calling("./wave(who=`you`)"), "wave.rein": GREET.replace("main", "wave")}
    world.write(world.scope / "greet", files)
    await editor.act("greet/say.rein", "function sa¦y", "wave/say")
    assert "@greet/wave/say(" in editor.text("echo/main.rein")
    assert '"@greet/wave/say.far"' in editor.text("echo/echo.test.toml")


async def test_a_line_of_theirs_is_broken_to_fit_or_else_the_rename_is_refused(editor):
    with pytest.raises(JsonRpcException, match=r"in `visit`, .*line-too-long"):
        await editor.rename("greet/main.rein", "wh¦o: string", "whoever_it_is_that_we_meet")
    await editor.rename("greet/main.rein", "wh¦o: string", "whomever")
    assert "return main(\n    whomever=`a neighbour" in editor.text("visit/main.rein")
    assert_sound(editor)
