"""The command line. It parses, calls the API and prints."""
