"""Write programs."""
