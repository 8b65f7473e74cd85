"""What can be asked of the programs on this machine. Each function returns data."""
