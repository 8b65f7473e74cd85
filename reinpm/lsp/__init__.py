"""The language server: the Language Server Protocol, over what `assist` answers."""
