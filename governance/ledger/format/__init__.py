"""Ledger format 1, free of Django so that a verifier can use it. It is permanent: see docs/ledger-format.md."""
