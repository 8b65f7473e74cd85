"""Time `rein test` and `--record` on chains of functions with two ways through each."""

from tests.benchmarks.measure import Command, in_turn, print_head, print_row
from tests.world.machine import REIN
from tests.world.programs import chain

LENGTHS = 60, 600
CASE = """\
[[case]]
name = "every path finishes"
says = ["Is part 30 ready?"]
never = ["Merge"]
ends = "Finish <task>."
"""


def report(world):
    print_head("Functions", "Paths", "`rein test`", "`rein test --record`", "`rein check`")
    for length in LENGTHS:
        tested = world.write(f"tested-{length}", chain(length) | {"main.test.toml": CASE})
        recorded = world.write(f"recorded-{length}", chain(length))
        commands = {
            "test": Command([REIN, "test", "--cover"], tested),
            "record": Command([REIN, "test", "--record", "--cover"], recorded),
            "check": Command([REIN, "check"], tested),
        }
        figures = in_turn(world, commands, 5).values()
        print_row(str(length), f"2^{length}", *(f"{each.ms:,.0f} ms" for each in figures))
