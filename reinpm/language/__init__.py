"""The Rein language, as pure code: text to tree, the checker and the stepper."""
