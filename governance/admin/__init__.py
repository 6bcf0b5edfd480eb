"""The admin: a thin door. It lists today's state, and every change goes through a service into the ledger."""
