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

SHIPPING = {"ship/main.rein": SHIP, "deploy/main.rein": DEPLOY}
VERSION = {"version": "1.4"}
