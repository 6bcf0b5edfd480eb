"""The command-line doors."""
