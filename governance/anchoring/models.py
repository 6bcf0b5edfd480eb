"""Settings and working state. Evidence never reads them: a delivery counts by its entry."""

from django.db import models


class AnchorTarget(models.Model):
    class Kind(models.TextChoices):
        FOLDER = "folder"
        WEBHOOK = "webhook"
        MAILBOX = "mailbox"

    name = models.CharField(max_length=100, unique=True)
    kind = models.CharField(max_length=10, choices=Kind)
    address = models.CharField(max_length=2000)
    secret_variable = models.CharField(max_length=100, blank=True, help_text="Holds what a webhook is signed with.")
    hours = models.PositiveIntegerField("hours between")

    due_at = models.DateTimeField()
    tried_at = models.DateTimeField(null=True)
    succeeded_at = models.DateTimeField(null=True)
    sent_size = models.BigIntegerField(null=True)
    error = models.TextField(blank=True)

    class Meta:
        db_table = "anchor_target"
        verbose_name = "checkpoint target"

    def __str__(self) -> str:
        return self.name
