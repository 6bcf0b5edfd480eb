"""Who may act: actors and their tokens."""
