"""The chain as typed, immutable values. No ORM object gets this far."""
