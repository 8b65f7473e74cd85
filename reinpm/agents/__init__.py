"""The ways in for coding agents: the MCP host, the start-up hook, the shell and quests."""
