"""Evidence as files. Renderers read evidence and nothing else."""
