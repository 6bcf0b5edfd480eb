"""The state of the whole installation today, for the home page."""
