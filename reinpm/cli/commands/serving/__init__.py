"""Serve agents."""
