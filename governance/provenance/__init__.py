"""Who owns a dataset, how it is classified, what people have decided about it, and who was behind a run."""
