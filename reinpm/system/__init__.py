"""What touches the machine: files, locks, processes, git, settings and state."""
