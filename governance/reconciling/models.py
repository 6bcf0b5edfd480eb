from django.db import models

from governance.jobs.models import Job


class Computation(Job):
    """A request to run a figure's SQL. Results go to the ledger; failures stay here."""

    figure = models.CharField(max_length=64, db_index=True)
    again = models.BooleanField(help_text="Run even the SQL that already has a result.")

    class Meta:
        db_table = "computation"
