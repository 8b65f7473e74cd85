"""What users do with Rein programs: install, check, run and share them."""

__version__ = "0.1.0"
