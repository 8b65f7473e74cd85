"""What sets up a machine: its settings, and the check of its health."""
