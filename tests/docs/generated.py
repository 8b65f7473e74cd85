"""The pages of the manual that are made from the code. `scripts/docs` writes them."""

from pathlib import Path

import click

from reinpm import cli
from reinpm.analysis.audit import all_rules

DOCS = Path(__file__).parents[2] / "docs"
MARK = "<!-- The rest of this page is made by scripts/docs. -->\n"


def commands():
    root = click.Context(cli.rein, info_name="rein", terminal_width=80, help_option_names=[])
    for task, names in cli.COMMANDS.items():
        yield f"\n## {task}\n"
        for name in names:
            yield f"\n### rein {name}\n"
            yield from _helps(cli.rein.get_command(root, name), name, root)


def _helps(command, name, parent):
    context = click.Context(command, parent, name)
    yield f"\n```text\n{command.get_help(context)}\n```\n"
    for each in getattr(command, "commands", {}).items():
        yield from _helps(each[1], each[0], context)


def rules():
    for level in "fail", "review":
        yield f"\n## {level.title()}\n\n| Rule | Fires when | Supersedes |\n| --- | --- | --- |\n"
        for rule in all_rules():
            if rule.level == level:
                echoes = ", ".join(f"`{echo}`" for echo in rule.supersedes)
                yield f"| `{rule.id}` | {rule.description} | {echoes} |\n"


def pages():
    """Each page as it should be: its own opening, then the generated part."""
    for part in commands, rules:
        path = DOCS / f"{part.__name__}.md"
        yield path, path.read_text().partition(MARK)[0] + MARK + "".join(part())


if __name__ == "__main__":
    for path, text in list(pages()):
        path.write_text(text)
