"""The facts that events become. Producers' text is kept as bytes, because PostgreSQL's text can't hold NUL."""

from django.db import models

from governance.ledger.models import Fact, SharedFact


class Content(SharedFact):
    """Facets that recur from run to run, such as a schema, SQL or a column map."""

    body = models.BinaryField()

    class Meta:
        db_table = "fact_content"


class DatasetName(SharedFact):
    folded = models.BinaryField(db_index=True, help_text="The key of the name alone, without case or quotes.")
    text = models.BinaryField()

    class Meta:
        db_table = "fact_name"


class EventFact(Fact):
    """One row for each event. `run` is null for job and dataset events, and `job` for dataset events."""

    run = models.BinaryField(null=True, db_index=True)
    job = models.BinaryField(null=True)
    sql_for = models.BinaryField(null=True, help_text="The key of the parent's run id, if the event has SQL.")
    voice = models.BinaryField(help_text="The key of the source and its sender.")
    time = models.BigIntegerField()
    received = models.BigIntegerField()
    sender = models.CharField(max_length=100)
    state = models.CharField(max_length=8)
    flags = models.SmallIntegerField()
    content = models.BinaryField()
    detail = models.BinaryField()

    class Meta:
        db_table = "fact_event"
        indexes = [
            models.Index(fields=["job", "time"], name="fact_event_job"),
            models.Index(fields=["voice", "entry"], name="fact_event_voice"),
            models.Index(fields=["sql_for"], name="fact_event_sql_for", condition=models.Q(sql_for__isnull=False)),
        ]


class MentionFact(Fact):
    """An event names a dataset."""

    name = models.BinaryField()
    role = models.SmallIntegerField()
    time = models.BigIntegerField()
    plausible = models.BooleanField(help_text="Its time lies no more than a day after its receipt.")
    run_id = models.BinaryField(null=True)
    job = models.BinaryField(null=True)
    content = models.BinaryField()
    detail = models.BinaryField()

    class Meta:
        db_table = "fact_mention"
        indexes = [models.Index(fields=["name", "time"], name="fact_mention_name")]


class LinkFact(Fact):
    """An event or a person says that two names are one dataset, or are not."""

    kind = models.SmallIntegerField()
    name = models.BinaryField(db_index=True)
    other = models.BinaryField(db_index=True)
    time = models.BigIntegerField()
    run_id = models.BinaryField(null=True)
    job = models.BinaryField(null=True)
    source = models.BinaryField()

    class Meta:
        db_table = "fact_link"


class NoteFact(Fact):
    """Something about a dataset that is no part of a run or a declaration. Its reader knows the body by its kind."""

    name = models.BinaryField(db_index=True)
    kind = models.SmallIntegerField()
    time = models.BigIntegerField(help_text="When the name meant the dataset that this is about.")
    received = models.BigIntegerField()
    sender = models.CharField(max_length=100)
    body = models.BinaryField()

    class Meta:
        db_table = "fact_note"


class RefusalFact(Fact):
    """Events were refused: one row with no dataset, and one for each dataset that they were about."""

    dataset = models.BinaryField(null=True, db_index=True)
    received = models.BigIntegerField()
    count = models.IntegerField()

    class Meta:
        db_table = "fact_refusal"
