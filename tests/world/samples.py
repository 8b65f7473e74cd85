"""Programs that ask things, for the tests of the agents' interfaces."""

SHIP = """\
interface Input {
  /** Which version is it? */
  version: string;
  /** Is it ready? */
  ready: boolean;
}

/** Ship a version. */
export default async function main({ version, ready }: Input) {
  if (!ready) {
    return `Finish ${version} first.`;
  }

  /** Did the tests pass? */
  const passed: boolean = await request(`Test ${version}.`);

  if (passed) {
    return @deploy;
  }

  return `Mend the tests.`;
}
"""

DEPLOY = """\
/** Deploy it. */
export default function main(
  /** Where to? */
  region: "eu" | "us",
) {
  return `Deploy to ${region}.`;
}
"""

LOOP = """\
/** Fix each file. */
export default async function main() {
  /** Are there more? */
  const more: boolean = await request(`Fix the next file.`);

  if (more) {
    return @./main;
  }

  return `All are fixed.`;
}
"""

SHIPPING = {"ship/main.rein": SHIP, "deploy/main.rein": DEPLOY}
VERSION = {"version": "1.4"}
