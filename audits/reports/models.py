from django.db import models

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
