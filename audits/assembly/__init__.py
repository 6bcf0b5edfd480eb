"""Turning a walk into evidence: the last place where the database is read."""
