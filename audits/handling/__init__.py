"""People's acts on findings: the entries, and reading them under a cut."""
