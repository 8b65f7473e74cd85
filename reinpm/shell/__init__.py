"""The shell: one verb a line, each bound to the allowlist."""
