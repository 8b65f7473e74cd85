"""What the programs here are: the workspace, with its files, parses and gate."""
