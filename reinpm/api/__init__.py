"""Every operation, declared once."""
