from django.db import models

from governance.access.models import User
from governance.jobs.models import Job


class Report(Job):
    class Format(models.TextChoices):
        PDF = "pdf"
        JSON = "json"

    format = models.CharField(max_length=10, choices=Format)
    ledger_size = models.BigIntegerField()
    question = models.BinaryField(help_text="A `Question` as JSON. Names may hold NUL, which text columns can't.")

    file = models.CharField(max_length=200, blank=True)
    sha256 = models.CharField(max_length=64, blank=True)
    findings = models.JSONField(null=True, help_text="How many there are of each severity.")

    class Meta:
        db_table = "audit_report"

    @property
    def file_name(self) -> str:
        return f"custody-report-{self.id}.{self.format}"


class ChangesPage(Report):
    """Gives "What changed?" a place in the admin's menu."""

    class Meta:
        proxy = True
        verbose_name = verbose_name_plural = "what changed"


class Release(models.Model):
    """Lets one auditor fetch one report."""

    report = models.ForeignKey(Report, on_delete=models.CASCADE, related_name="releases")
    auditor = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    released_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "audit_release"
        constraints = [models.UniqueConstraint(fields=["report", "auditor"], name="audit_release_once")]
