"""Finding datasets, jobs, runs and people, and reading their histories a page at a time. No report relies on it."""
