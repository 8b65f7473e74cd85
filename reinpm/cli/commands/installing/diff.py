"""Show what an update would change."""

from reinpm.api.operations.diff import diff
from reinpm.base.text import one_line
from reinpm.cli import output
from reinpm.cli.declared import prints
from reinpm.install.changes import Change
from reinpm.install.diff import Diff

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@prints(diff, "rein diff release", "rein diff release --latest")
def command(found: Diff) -> None:
    if found.is_empty:
        output.say(f"an update would not change `{found.name}`")
        return
    print(output.styled(one_line(str(Change((found.name,), found.old, found.new))), bold=True))
    output.say("\ninterface:" if found.interface else "\ninterface: no change")
    rows = [("  breaking" if c.breaking else "  compatible", c.text) for c in found.interface]
    output.table(rows, wrap=True)
    for program, file, change, note, lines in found.files:
        title = f"{program}: {file} ({', '.join(filter(None, (change, note)))})"
        print("\n" + output.styled(one_line(title), bold=True))
        for line in lines:
            print(output.styled(line, fg=_COLOURS.get(line[0])))
