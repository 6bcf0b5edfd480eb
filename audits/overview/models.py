from django.db import models

from governance.jobs.models import Job


class LedgerInspection(Job):
    """One pass of `ledger verify`, asked for from the site or the API."""

    ledger_size = models.BigIntegerField(null=True)
    problems = models.JSONField(default=list)

    class Meta:
        db_table = "audit_inspection"
