import uuid
from typing import Literal

from django.db import models
from django.utils import timezone

from audits.reports.models import Pack, Report
from governance.access.models import Account, User
from governance.jobs.models import Job
from governance.ledger.models import Fact

Parcel = Report | Pack
"""What can be handed over."""

State = Literal["live", "expired", "revoked"]


class Export(Job):
    """The one ZIP of a report or of a pack. Once it is done, it never changes."""

    report = models.OneToOneField(Report, null=True, on_delete=models.PROTECT, related_name="+")
    pack = models.OneToOneField(Pack, null=True, on_delete=models.PROTECT, related_name="+")
    reports = models.ManyToManyField(Report, related_name="exports", db_table="audit_export_report")

    file = models.CharField(max_length=200, blank=True)
    sha256 = models.CharField(max_length=64, blank=True)
    size = models.BigIntegerField(null=True)
    key_fingerprint = models.CharField(max_length=100, blank=True)
    contents = models.JSONField(default=list, help_text="Each file's name, size and SHA-256.")
    disclosure = models.JSONField(default=list)
    letter_file = models.CharField(max_length=200, blank=True, help_text="The one that is addressed to nobody.")
    letter_sha256 = models.CharField(max_length=64, blank=True)

    class Meta:
        db_table = "audit_export"

    @property
    def parcel(self) -> Parcel:
        parcel = self.report or self.pack
        assert parcel  # noqa: S101
        return parcel

    @property
    def is_ready(self) -> bool:
        return self.status == self.Status.DONE

    @property
    def file_name(self) -> str:
        return f"custody-export-{self.report_id or self.pack_id}.zip"


class Release(models.Model):
    """Lets one auditor, or whoever holds one link, fetch an export and the reports in it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    export = models.ForeignKey(Export, on_delete=models.PROTECT, related_name="releases")
    released_by = models.ForeignKey(Account, on_delete=models.PROTECT, related_name="+")
    released_at = models.DateTimeField(auto_now_add=True)
    revoked_by = models.ForeignKey(Account, null=True, on_delete=models.PROTECT, related_name="+")
    revoked_at = models.DateTimeField(null=True)

    recipient = models.CharField(max_length=200)
    actor = models.CharField(max_length=32, help_text="The auditor's, or one that is the link's alone.")
    auditor = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    digest = models.CharField(max_length=64, blank=True, db_index=True, help_text="Of a link's key.")
    expires_at = models.DateTimeField(null=True)

    email = models.EmailField(blank=True)
    mailed_at = models.DateTimeField(null=True)
    mail_problem = models.TextField(blank=True)

    letter_file = models.CharField(max_length=200)
    letter_sha256 = models.CharField(max_length=64)

    downloads = models.IntegerField(default=0, help_text="By a link. These three are for its limits.")
    hour_began = models.DateTimeField(null=True)
    downloads_in_hour = models.IntegerField(default=0)

    class Meta:
        db_table = "audit_release"
        constraints = [
            models.UniqueConstraint(
                fields=["export", "auditor"], condition=models.Q(revoked_at=None), name="audit_release_once"
            )
        ]

    @property
    def state(self) -> State:
        if self.revoked_at:
            return "revoked"
        return "expired" if self.expires_at and self.expires_at <= timezone.now() else "live"


class Download(Fact):
    time = models.BigIntegerField()
    actor = models.CharField(max_length=100)
    report = models.CharField(max_length=36, db_index=True)
    pack = models.CharField(max_length=36, db_index=True)
    release = models.CharField(max_length=36)
    file = models.CharField(max_length=20)
    sha256 = models.CharField(max_length=64)

    class Meta:
        db_table = "fact_download"
