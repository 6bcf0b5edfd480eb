"""Requests for reports, and the Celery tasks that make them."""
