"""Who owns a dataset, how it is classified, and who was behind a run."""
