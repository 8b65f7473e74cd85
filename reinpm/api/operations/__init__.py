"""One module for each operation. The module's name is the operation's."""
