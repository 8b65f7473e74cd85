"""A program's public surface: what callers and agents' scripts rely on, and how it changes."""

from reinpm.surface.comparing import Change, breaks, changes
from reinpm.surface.model import Surface
from reinpm.surface.reading import surface_of

__all__ = ["Change", "Surface", "breaks", "changes", "surface_of"]
