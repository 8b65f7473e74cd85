"""Programs to time, in the shapes that users' programs and catalogs take."""

from itertools import pairwise

from tests.world import program

DESCRIPTION = "Review a change, run its tests, and report what must be mended."


def typical(onward="`Report the result for ${topic}.`"):
    """A function of 25 lines with a struct, a question, a request and a `switch`."""
    return f"""interface Input {{
  /** What the work is about. */
  topic: string;
  /** Is the work already finished? */
  finished: boolean;
}}

/** Do one part of the work, then choose what follows. */
export default async function work({{ topic, finished }}: Input) {{
  if (finished) {{
    return `Tell the user that ${{topic}} needs nothing more.`;
  }}

  /** How did the checks end? */
  const result: "passed" | "failed" = await request(
    `Run the checks for ${{topic}}, and read their output to the end.`,
  );

  switch (result) {{
    case "failed":
      return askUser(question=`The checks for ${{topic}} fail. Go on?`);
    case "passed":
      return {onward};
  }}
}}
"""


def flow(name, functions=3, calls=()):
    """A package of typical functions in a row. The last one calls the programs in `calls`."""
    names = ["main", *(f"part_{number}" for number in range(1, functions))]
    files = {
        f"{this}.rein": typical(f"@./{following}(topic=topic)")
        for this, following in pairwise(names)
    }
    last = typical(f"@{calls[0]}(topic=topic)") if calls else typical()
    if len(calls) == 2:
        last = last.replace("askUser(question=", f"@{calls[1]}(topic=")
    files[f"{names[-1]}.rein"] = last
    peers = dict.fromkeys(calls, "*")
    return program(name, description=DESCRIPTION, peerDependencies=peers, files=files)


def skill(name):
    """The same work, as the peers keep it."""
    return f"---\nname: {name}\ndescription: {DESCRIPTION}\n---\n\n{typical() * 3}"


def install(world, project, programs):
    """Have `rein` install these packages in a new repository, each from a tarball."""
    project = world.write(project, {})
    world.git(project, "init", "--quiet", "--template=")
    specs = {
        name: f"file:{world.tarball(f'{project}-tarballs/{name}.tgz', files)}"
        for name, files in programs.items()
    }
    world.write(project / "rein/npm", {"package.json": {"private": True, "dependencies": specs}})
    world.rein("install", cwd=project).ok()
    return project


def flat(size):
    return {f"p{n}": flow(f"p{n}") for n in range(size)}


def chain(size, functions=3):
    """Each program calls the next."""
    return {f"p{n}": flow(f"p{n}", functions, [f"p{n + 1}"][: size - n - 1]) for n in range(size)}


def diamonds(size):
    """Each program calls the next two, so the number of paths doubles all the way down."""
    onward = {n: [f"p{n + 1}", f"p{n + 2}"][: size - n - 1] for n in range(size)}
    return {f"p{n}": flow(f"p{n}", 3, onward[n]) for n in range(size)}


def huge(size):
    """One program of five times as many functions."""
    return {"p0": flow("p0", size * 5)}
