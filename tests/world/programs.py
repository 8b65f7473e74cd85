"""Small programs as dicts of files, and ways to put such a dict on disk or in a tarball."""

import io
import json
import tarfile


def saying(text):
    """A function that ends the run with a text."""
    return _function(f"`{text}`")


def calling(name):
    """A function that hands off to `@name`."""
    return _function(f"@{name}")


def program(name, version="1.0.0", *, calls=None, says=None, files=None, **manifest):
    """The files of a package that hands off to `calls`, or else says its name and version."""
    main = calling(calls) if calls else saying(says or f"{name} {version}")
    package = {"name": name, "version": version, **manifest}
    return {"package.json": package, "main.rein": main, **(files or {})}


def skill(name, body=None, *, description=None, files=None, under=""):
    """The files of an Agent Skill that says its name, perhaps `under` a folder such as `a/b/`."""
    head = f"---\nname: {name}\ndescription: {description or f'Use it for {name}.'}\n---\n"
    own = {"SKILL.md": head + (f"Do {name}.\n" if body is None else body), **(files or {})}
    return {under + path: content for path, content in own.items()}


def chain(length):
    """A program of functions in a row, each with two ways through it."""
    files = {}
    for number in range(length):
        name = f"step_{number}" if number else "main"
        onward = f"@./step_{number + 1}(task=task)" if number + 1 < length else "`Finish ${task}.`"
        files[f"{name}.rein"] = f"""/** Do one part. */
export default async function {name}(
  /** The task. */
  task: string,
) {{
  /** Is part {number} ready? */
  const ok: boolean = await request(`Check part {number} of ${{task}}.`);

  if (ok) {{
    return {onward};
  }}

  /** Is it mended? */
  const mended: boolean = await request(`Mend part {number} of ${{task}}.`);

  return {onward};
}}
"""
    return files


def write(folder, files):
    """Write files: a dict as JSON, a text that starts with `#!` as executable, None to delete."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        if content is None:
            path.unlink()
            continue
        data = _encoded(content)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        path.chmod(_mode(data))
    return folder


def packed(files):
    """The bytes of an npm tarball of the files."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in files.items():
            data = _encoded(content)
            member = tarfile.TarInfo(f"package/{name}")
            member.size, member.mode = len(data), _mode(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def _function(result):
    return f"/** Do the work. */\nexport default function main() {{\n  return {result};\n}}\n"


def _encoded(content):
    if isinstance(content, dict):
        content = json.dumps(content, indent=2) + "\n"
    return content if isinstance(content, bytes) else content.encode()


def _mode(data):
    return 0o755 if data.startswith(b"#!") else 0o644
