"""What authors do: start a program, bind others, and release it."""
