"""The append-only record: the only truth about provenance."""
