"""The report as a sealed PDF."""
