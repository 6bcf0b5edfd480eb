"""Checking a sealed report, with no database, settings or network."""
