"""Install programs."""
