"""Other ways in than events: one package a source."""
