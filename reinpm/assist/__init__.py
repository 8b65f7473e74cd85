"""What an editor asks of a program, answered as plain data. No protocol is known here."""
