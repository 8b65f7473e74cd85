"""The fault run. The test suite has its short form, and `scripts/faults` the full one."""

import os

FULL = os.environ.get("FAULTS") == "full"
SEED = int(os.environ.get("FAULTS_SEED", "1"))


def size(short, full):
    return full if FULL else short


def report(figures):
    """Note a line of the run's figures, which `scripts/faults` shows at its end."""
    if path := os.environ.get("FAULTS_REPORT"):
        with open(path, "a") as file:
            print(f"{figures} (seed {SEED})", file=file)
