"""The fault run. The test suite has its short form, and `scripts/faults` the full one."""

import os

FULL = os.environ.get("FAULTS") == "full"
SEED = int(os.environ.get("FAULTS_SEED", "1"))


def size(short, full):
    return full if FULL else short


def report(figures):
    """Print a line of the run's figures, which `scripts/faults` shows."""
    print(f"\n{figures} (seed {SEED})")
