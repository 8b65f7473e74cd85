"""Rewrite the source of a program: pure functions from a workspace to edits and moves."""
