"""What each issued report's chain held. It is kept by names' keys, which later aliases and renames don't change."""

from collections import defaultdict
from datetime import datetime

import msgspec
from django.db import models

from audits.evidence.conclusions import Evidence
from audits.reports.models import Report
from governance.lineage.names import Key, Name, key_of
from governance.provenance.figures import metric_key
from governance.provenance.values import Named


class HeldVersion(msgspec.Struct, frozen=True):
    run_id: str | None
    job: Named | None
    snapshot_id: str | None


class HeldSpan(msgspec.Struct, frozen=True):
    """Earlier writes that the report only counts."""

    job: Named | None
    first: datetime
    last: datetime


class Held(msgspec.Struct):
    versions: list[HeldVersion] = []
    spans: list[HeldSpan] = []


class Reliance(models.Model):
    """One name of a dataset in a report's chain; or the report's metric or figure."""

    report = models.ForeignKey(Report, on_delete=models.CASCADE, related_name="+")
    key = models.BinaryField(db_index=True)
    is_alias = models.BooleanField(default=False)
    held = models.BinaryField(help_text="A `Held` as JSON.")

    class Meta:
        db_table = "audit_reliance"


def key_of_metric(name: str) -> Key:
    return key_of(b"metric " + msgspec.json.encode(metric_key(name)))


def key_of_figure(figure_id: str) -> Key:
    return key_of(b"figure " + msgspec.json.encode(figure_id))


def record_reliance(report: Report, evidence: Evidence) -> None:
    """Call it in the transaction that issues the report."""
    held: dict[str, Held] = defaultdict(Held)
    for version in evidence.versions:
        held[version.dataset].versions.append(HeldVersion(version.run_id, version.job, version.snapshot_id))
    for summary in evidence.summaries:
        held[summary.dataset].spans.append(HeldSpan(summary.job, summary.first, summary.last))
    rows = [
        Reliance(
            report=report,
            key=Name(name.namespace, name.name).key,
            is_alias=name is not dataset,
            held=msgspec.json.encode(held[dataset.id]),
        )
        for dataset in evidence.datasets
        for name in (dataset, *dataset.aliases)
    ]
    metric, figure = evidence.subject.metric, evidence.subject.figure
    keys = (metric and key_of_metric(metric.name), figure and key_of_figure(figure.id))
    rows += [Reliance(report=report, key=key, held=msgspec.json.encode(Held())) for key in keys if key]
    Reliance.objects.bulk_create(rows, batch_size=500)
