"""What is published: find it, judge it, and compare it with what is installed."""
