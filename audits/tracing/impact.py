"""What a change, or a failed check on one version, touches; whose that is; and which issued reports relied on it."""

from collections.abc import Iterable
from itertools import islice
from typing import get_args

from django.conf import settings
from django.db.models import QuerySet

from audits.reports.models import Report
from audits.reports.requests import visible_to
from audits.tracing import changes, failures, relying
from audits.tracing.items import column_names, dataset_item, figure_item, metric_item
from audits.tracing.questions import About, answer
from audits.tracing.values import Effect, Impact, Relying, Touched
from governance.access.permissions import Permission, permissions_of, require
from governance.chain.columns import downstream_of
from governance.chain.datasets import Dataset
from governance.chain.descendants import Descendants
from governance.chain.downstream import downstream
from governance.chain.history import Archive
from governance.chain.mappings import Mappings
from governance.chain.measures import Measure
from governance.chain.tracing import known_column, mapped_columns
from governance.errors import UsageError
from governance.instants import moment_of
from governance.ledger.append import Actor

EFFECTS: tuple[Effect, ...] = get_args(Effect)

_MOST_FAILURES = 20
_KINDS = ("figure", "metric", "consumer", "dataset", "column")


def impact(actor: Actor, about: About, column: str | None = None, version: str | None = None) -> Impact:
    require(actor, Permission.READ)
    if column is not None and version is not None:
        raise UsageError("Ask about a column or about a version, not both.")
    if about.kind != "dataset" and (column, version) != (None, None):
        raise UsageError("Only a dataset's impact can be narrowed to a column or a version.")
    reports = visible_to(actor) if Permission.READ_ALL_REPORTS in permissions_of(actor) else None

    def gather(archive: Archive, subject: Dataset | Measure) -> Impact:
        if isinstance(subject, Measure):
            return _of_measure(archive, subject, reports)
        return _of_dataset(archive, subject, reports, column, version)

    return answer(about, gather)


def _of_measure(archive: Archive, subject: Measure, reports: QuerySet[Report] | None) -> Impact:
    metric = metric_item(archive, subject.metric)
    return Impact(
        at=moment_of(archive.cut.at),
        ledger_size=archive.cut.ledger_size,
        subject=figure_item(metric, subject.figure) if subject.figure else metric,
        version=None,
        columns=(),
        failures=(),
        touched=() if subject.figure else tuple(changes.figures_touched(archive, metric, "touched")),
        reports=None if reports is None else tuple(relying.on_measure(reports, subject)),
        truncated=False,
    )


def _of_dataset(
    archive: Archive, subject: Dataset, reports: QuerySet[Report] | None, column: str | None, version: str | None
) -> Impact:
    limit, columns = settings.CUSTODY_MAX_VERSIONS, column_names(archive, subject)
    reach, failed = downstream(archive, subject, limit=limit), failures.failed_checks(archive, subject)
    asked, truncated = None, reach.truncated
    if version is not None:
        write = failures.find_version(archive, subject, version)
        found = Descendants(archive, subject, write, limit=limit)
        asked, truncated = failed.get(write) or failures.shown_version(write), truncated or found.truncated
        touched = failures.of_version(archive, subject, write, found, reach)
        own = archive.history(subject).timeline.versions
        judge = relying.for_version(write, {each: found.writes[each] for each in own if each in found.writes})
    elif column is not None:
        mappings = Mappings(archive)
        column = known_column(column, columns, mapped_columns(reach, subject, mappings))
        touched = changes.of_column(archive, subject, reach, downstream_of(reach, subject, column, mappings), mappings)
        judge = relying.always("possible", "The dataset is in its chain. The report says which columns it used.")
    else:
        touched = changes.of_dataset(archive, subject, reach)
        judge = relying.always("touched", "The dataset is in its chain.")
    return Impact(
        at=moment_of(archive.cut.at),
        ledger_size=archive.cut.ledger_size,
        subject=dataset_item(archive, subject, column),
        version=asked,
        columns=tuple(columns),
        failures=tuple(islice(failed.values(), _MOST_FAILURES)),
        touched=_each_once(touched),
        reports=None if reports is None else _worst_first(relying.on_dataset(archive, reports, subject, judge)),
        truncated=truncated,
    )


def _each_once(found: Iterable[Touched]) -> tuple[Touched, ...]:
    """By its strongest effect. What people read comes before the tables on the way to it."""
    once: dict[str, Touched] = {}
    for each in sorted(found, key=lambda each: (EFFECTS.index(each.effect), _KINDS.index(each.item.kind))):
        once.setdefault(each.item.id, each)
    return tuple(once.values())


def _worst_first(found: Iterable[Relying]) -> tuple[Relying, ...]:
    return tuple(sorted(found, key=lambda each: EFFECTS.index(each.effect)))
