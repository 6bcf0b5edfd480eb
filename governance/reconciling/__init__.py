"""A figure, step by step along its chain. docs/reconciliation.md describes it."""
