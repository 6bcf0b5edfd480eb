"""Settings, URLs, Celery and the `custody` command."""
