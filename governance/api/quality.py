"""Checks and metrics: sending them, and their history."""

from decimal import Decimal
from functools import partial
from typing import Annotated

from msgspec import Meta
from rest_framework.views import APIView

from governance import instants
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.api.operations import operation
from governance.api.shapes import DatasetName, Limit, Sent, Start, Text
from governance.api.subjects import Subject
from governance.chain.quality_history import quality_history
from governance.chain.values import QualityHistory
from governance.ledger.append import Actor
from governance.provenance.results import Check, Metric, Results, Verdict
from governance.provenance.values import Shown
from governance.stewardship.measuring import exact, record_results

MAX_RESULTS = 20_000

Value = Annotated[str, Meta(max_length=200)]


class QualityQuery(Subject, frozen=True, kw_only=True):
    limit: Limit = 100


class SentCheck(Sent, frozen=True, kw_only=True):
    name: Text
    column: Text | None = None
    result: Verdict
    expected: Value | None = None
    actual: Value | None = None


class SentMetric(Sent, frozen=True, kw_only=True):
    """The value is a number, or a number in a string. Either is kept exactly."""

    name: Text
    column: Text | None = None
    value: Annotated[Decimal, Meta(examples=["1204.50"])]


class SentResults(DatasetName, frozen=True, kw_only=True):
    """`version` is a version's label, a snapshot's id or the writing run's id. By default it is the newest then."""

    name: Annotated[str, Meta(min_length=1)]
    time: Start | None = None
    version: Text | None = None
    checks: Annotated[tuple[SentCheck, ...], Meta(max_length=MAX_RESULTS)] = ()
    metrics: Annotated[tuple[SentMetric, ...], Meta(max_length=MAX_RESULTS)] = ()


class ResultsReceipt(Shown, frozen=True, kw_only=True):
    entry: int
    duplicate: bool


class QualityView(APIView):
    rule = Rule(Permission.READ, Permission.SEND_QUALITY)

    @operation("read_quality")
    def get(self, actor: Actor, query: QualityQuery) -> QualityHistory:
        """A dataset's checks and measurements, version by version."""
        return query.answer(partial(quality_history, limit=query.limit))

    @operation("send_quality", 201)
    def post(self, actor: Actor, body: SentResults) -> ResultsReceipt:
        """Store checks and metrics. A producer's are `reported`, and a person's `declared`."""
        checks = (
            Check(
                name=each.name,
                column=each.column or "",
                result=each.result,
                expected=each.expected or "",
                actual=each.actual or "",
            )
            for each in body.checks
        )
        metrics = (Metric(name=each.name, column=each.column or "", number=exact(each.value)) for each in body.metrics)
        time = instants.moment_of(body.time.instant if body.time else instants.now())
        results = Results(
            dataset=body.identity, time=time, version=body.version, checks=tuple(checks), metrics=tuple(metrics)
        )
        receipt = record_results(actor, results)
        return ResultsReceipt(entry=receipt.entry, duplicate=receipt.repeated)
