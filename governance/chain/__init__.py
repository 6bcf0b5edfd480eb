"""Versions, and the walk from a dataset back to its sources. Everything here is a pure read under a cut."""
