"""Work for Celery. The row is the job; a message only wakes a worker."""
