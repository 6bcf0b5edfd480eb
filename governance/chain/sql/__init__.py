"""Column lineage worked out from SQL, where producers leave gaps."""
