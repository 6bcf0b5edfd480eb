from django.db import models

from governance.ledger.models import Fact


class ImportFact(Fact):
    """What one source said about one dataset, by digest, so that saying it again adds no entry."""

    topic = models.BinaryField(db_index=True, help_text="The key of the entry's kind, its source and its dataset.")
    digest = models.BinaryField()

    class Meta:
        db_table = "fact_import"
