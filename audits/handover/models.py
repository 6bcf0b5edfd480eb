from django.db import models

from audits.reports.models import Report
from governance.access.models import User


class Release(models.Model):
    """Lets one auditor fetch one report."""

    report = models.ForeignKey(Report, on_delete=models.CASCADE, related_name="releases")
    auditor = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    released_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "audit_release"
        constraints = [models.UniqueConstraint(fields=["report", "auditor"], name="audit_release_once")]
