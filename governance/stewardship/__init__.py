"""What people do: each service checks the actor's rights, and records the act in the ledger."""
