"""Quests: an agent repairs a catalog one program at a time, and only the gate can pass one."""
