"""What `^` takes, held against the library that matches ranges."""

import random

import nodesemver
import pytest

from resolver.versions import (
    caret_neighbours,
    lies_in,
    next_free,
    next_line,
    ordered,
    releases,
    satisfies,
)


@pytest.mark.parametrize(
    ("version", "published", "neighbours"),
    [
        ("1.10.0", "1.2.0 1.9.0 2.0.0", ("1.9.0", None)),
        ("1.2.1", "1.2.0 1.3.0 1.4.0", ("1.2.0", "1.3.0")),
        ("0.2.1", "0.1.0 0.2.0 0.3.0", ("0.2.0", None)),
        ("0.3.0", "0.2.0", (None, None)),
        ("0.0.2", "0.0.1", (None, None)),
        ("1.1.0-beta.1", "1.0.0", (None, None)),
        ("1.1.0", "1.0.0 1.1.0-beta.1", ("1.0.0", None)),
        ("2.0.0", "1.0.0 2.0.0-beta.1", (None, None)),
    ],
)
def test_a_version_is_compared_within_the_line_that_a_caret_holds(version, published, neighbours):
    assert caret_neighbours(version, published.split()) == neighbours


def test_the_next_free_version_skips_what_is_taken():
    assert next_free("1.0.0", ["1.0.0", "1.0.1"]) == "1.0.2"
    assert next_free("1.0.0-rc.1", ["1.0.0-rc.1"]) == "1.0.0-rc.2"


def test_neighbours_and_the_next_line_agree_with_the_caret():
    dice = random.Random(3)

    def any_version():
        return ".".join(dice.choices(["0", "0", "1", "2", "10"], k=3))

    for _ in range(150):
        version, *published = dict.fromkeys(any_version() for _ in range(8))
        takers = releases(each for each in published if satisfies(version, f"^{each}"))
        taken = releases(each for each in published if satisfies(each, f"^{version}"))
        assert caret_neighbours(version, published) == ([None, *takers][-1], [*taken, None][0])
        major = next_line(published)
        assert ordered([*published, major])[-1] == major
        assert not any(satisfies(major, f"^{each}") for each in published)


def test_plain_bounds_hold_what_the_library_says(seeds):
    for seed in seeds(1500):
        dice = random.Random(seed)
        version, *bounds = (
            ".".join(dice.choices("012", k=count)) for count in (3, *dice.choices([1, 2, 3], k=2))
        )
        signs = dice.choices(["", "=", "<", "<=", ">", ">=", "^", "~"], k=dice.randint(1, 2))
        ends = (dice.choice(["", ".x"]) if len(bound) < 5 else "" for bound in bounds)
        span = " ".join(map("".join, zip(signs, bounds, ends, strict=False)))
        assert lies_in(version, span) == nodesemver.satisfies(version, span, loose=True), span
