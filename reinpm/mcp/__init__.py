"""The Model Context Protocol: the operations as an agent's tools."""
