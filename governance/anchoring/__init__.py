"""Sending checkpoints to holders outside the service, on a schedule."""
