"""A small program for the editor's tests. Wide characters come before the names on many lines."""

MAIN = """\
import { review } from "./review";

/** Decide how fast a fix must ship. */
export default function main({ link, reach }: @./bug) {
  if (reach !== "everyone") {
    return `🐛 é Leave ${link} for the next release.`;
  }

  return review(link=link);
}
"""
BUG = """\
/** A reported bug. */
export default interface Bug {
  /** The link to the bug report. */
  link: Uri;
  /** Who meets the bug? */
  reach: "everyone" | "some" | "nobody yet";
}
"""
REVIEW = """\
interface Outcome {
  /** How did the new test do? */
  test: "proves it" | "passes anyway";
  /** The commit. */
  commit: string;
}

/** Have the fix proved. */
export default async function review(
  /** The bug report. */
  link: Uri,
) {
  /** What came of it? */
  const outcome: Outcome = await request(`🔧 Fix ${link}, with a test.`);

  switch (outcome.test) {
    case "passes anyway":
      return askUser(question=`🤔 I cannot reproduce ${link}. Can you?`);
    case "proves it":
      return @./review/ship(note=`🚀 ${link}`, commit=outcome.commit);
  }
}
"""
SHIP = """\
interface Release {
  /** What the notes say. */
  note: string;
  /** The commit to tag. */
  commit: string;
  /** Can it wait for the morning? */
  calm: boolean;
}

/** Release the fix. */
export default function ship({ note, commit, calm }: Release) {
  if (calm) {
    return `Tag ${commit} tomorrow.`;
  }

  return `Tag ${commit} now, and say ${note}.`;
}
"""
TEST = """\
[[case]]
name = "a calm release waits"
says = ["tomorrow"]

[case.answers]
"main.reach" = "everyone"
"review.outcome" = { test = "proves it" }
"review/ship.calm" = true
"""
HOTFIX = {
    "main.rein": MAIN,
    "bug.struct.rein": BUG,
    "review.rein": REVIEW,
    "review/ship.rein": SHIP,
    "hotfix.test.toml": TEST,
}
MISPLACED = {
    "review.rein": REVIEW.replace("review/ship", "ship"),
    "review/ship.rein": None,
    "ship.rein": SHIP,
    "hotfix.test.toml": TEST.replace("review/ship", "ship"),
}
