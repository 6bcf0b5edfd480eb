"""Reading OpenLineage: datasets, jobs, runs and their facets."""
