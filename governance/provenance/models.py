from django.db import models

from governance.ledger.models import Fact


class RegisterFact(Fact):
    """An act that is about no one dataset, or that doesn't yet hold."""

    kind = models.CharField(max_length=40)
    key = models.CharField(max_length=64, help_text="Facts with one kind and key are about one thing.")
    actor = models.CharField(max_length=100)
    recorded_at = models.BigIntegerField()
    body = models.BinaryField()

    class Meta:
        db_table = "fact_register"
        indexes = [models.Index(fields=["kind", "key"], name="fact_register_key")]
