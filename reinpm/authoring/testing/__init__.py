"""Prove what a program says on every path: its cases, its paths, and the verdict of each."""
