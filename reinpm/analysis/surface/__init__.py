"""A program's public surface: what callers and agents' scripts rely on, and how it changes."""

from reinpm.analysis.surface.comparing import SurfaceChange, breaks, changes
from reinpm.analysis.surface.model import Surface
from reinpm.analysis.surface.reading import surface_of

__all__ = ["Surface", "SurfaceChange", "breaks", "changes", "surface_of"]
