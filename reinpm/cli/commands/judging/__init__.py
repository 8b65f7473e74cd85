"""Find and judge programs."""
