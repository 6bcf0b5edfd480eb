"""Evaluating the subjects again makes all of this again, but for its dates. Evidence never reads it."""

from functools import cached_property

import msgspec
from django.db import models

from audits.evidence.conclusions import Severity
from audits.handling.acts import Place


class CaseOnFile(msgspec.Struct, frozen=True, array_like=True):
    key: str
    severity: Severity
    detail: str
    entries: tuple[int, ...]


class Placed(models.Model):
    id = models.CharField(primary_key=True, max_length=48)
    exact = models.BinaryField(help_text="A `Place` as JSON.")
    scope = models.CharField(max_length=10)
    target = models.CharField(max_length=32, db_index=True, help_text="The id of the dataset, metric or figure.")
    name = models.TextField()
    namespace = models.TextField()

    class Meta:
        abstract = True

    @cached_property
    def place(self) -> Place:
        return msgspec.json.decode(self.exact, type=Place)


class Subject(Placed):
    """A metric, a figure, or a dataset that is watched."""

    tried_at = models.DateTimeField(null=True)
    error = models.TextField(help_text="Why the last try gave nothing.")
    evaluated_at = models.DateTimeField(null=True)
    ledger_size = models.BigIntegerField(default=0, help_text="At the last try.")
    datasets = models.TextField(help_text="The ids of those in its chain, each between spaces.")

    class Meta:
        db_table = "register_subject"


class Finding(Placed):
    """One rule on one place, in whichever subjects' chains."""

    rule = models.CharField(max_length=40)
    key = models.CharField(max_length=64, db_index=True, help_text="That of its place.")
    rank = models.SmallIntegerField(default=0, help_text="Its severity's place in `SEVERITIES`.")
    is_raised = models.BooleanField(null=True, help_text="Null where no subject that raised it is still watched.")
    first_raised = models.DateTimeField()
    waived_until = models.DateTimeField(null=True, help_text="When the first of its cases loses its waiver.")
    is_waiting = models.BooleanField(default=False, help_text="A waiver has been asked for.")
    assignee = models.CharField(max_length=32, blank=True)
    due = models.DateField(null=True)

    class Meta:
        db_table = "register_finding"


class Sighting(models.Model):
    """A finding in one subject's chain."""

    id = models.CharField(primary_key=True, max_length=100)
    subject = models.ForeignKey(Subject, models.CASCADE, related_name="sightings")
    finding = models.ForeignKey(Finding, models.DO_NOTHING, related_name="sightings", db_constraint=False)
    rank = models.SmallIntegerField()
    exact = models.BinaryField(help_text="Its cases as JSON.")
    raised_at = models.DateTimeField(db_index=True, help_text="When it became new: first raised, again, or graver.")
    cleared_at = models.DateTimeField(null=True)

    class Meta:
        db_table = "register_sighting"

    @property
    def cases(self) -> list[CaseOnFile]:
        return msgspec.json.decode(self.exact, type=list[CaseOnFile])


class Evaluator(models.Model):
    """One row: whose turn it is to evaluate, and what the list of subjects was made from."""

    id = models.SmallIntegerField(primary_key=True)
    leased_until = models.DateTimeField()
    listed = models.JSONField(help_text="The facts' generation and position, and the number of reports.")

    class Meta:
        db_table = "register_evaluator"
