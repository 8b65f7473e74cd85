"""The test harness: a throwaway machine, real tools, and real servers on loopback."""

from tests.world.git_host import GitHost
from tests.world.github import GitHub
from tests.world.machine import Result, World
from tests.world.programs import calling, program, saying, skill, write
from tests.world.registry import Registry
from tests.world.server import Server

__all__ = [
    "GitHost",
    "GitHub",
    "Registry",
    "Result",
    "Server",
    "World",
    "calling",
    "program",
    "saying",
    "skill",
    "write",
]
