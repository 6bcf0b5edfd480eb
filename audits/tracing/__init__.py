"""The lineage graph that people browse, and the impact of a change or of a failed check."""
