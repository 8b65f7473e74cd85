"""What every layer speaks: errors and their codes, safe text, and progress."""
