"""Runs: the way through the gate, and the runs that are saved."""
