"""Change what is installed: sources, the staged transaction, and local edits."""
