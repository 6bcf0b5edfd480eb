"""The issued reports whose chains held a dataset, a version, a metric or a figure."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping

import msgspec
from django.db.models import QuerySet

from audits.reports.models import Report
from audits.reports.reliance import Held, Reliance, key_of_figure, key_of_metric
from audits.reports.requests import question_of
from audits.tracing.values import Effect, Relying
from governance.chain.datasets import Dataset
from governance.chain.descendants import Certainty
from governance.chain.history import Archive
from governance.chain.measures import Measure
from governance.chain.profiles import named
from governance.chain.versions import Write
from governance.instants import moment_of
from governance.lineage.names import Key

Judge = Callable[[Held], tuple[Effect, str]]


def on_measure(reports: QuerySet[Report], subject: Measure) -> Iterator[Relying]:
    key = key_of_figure(subject.figure.id) if subject.figure else key_of_metric(subject.metric.name)
    why = "It is about this figure." if subject.figure else "It states this metric's definition."
    return (_shown(report, "touched", why) for report in _rows(reports, [key]))


def on_dataset(archive: Archive, reports: QuerySet[Report], dataset: Dataset, judge: Judge) -> Iterator[Relying]:
    for report, rows in _rows(reports, {tenure.key for tenure in dataset.names}).items():
        held = [each for row in rows if (each := _held_of(archive, dataset, row))]
        if held:
            whole = Held([one for each in held for one in each.versions], [one for each in held for one in each.spans])
            yield _shown(report, *judge(whole))


def always(effect: Effect, why: str) -> Judge:
    return lambda held: (effect, why)


def for_version(write: Write, later: Mapping[Write, Certainty]) -> Judge:
    """`later` are the versions of the same dataset that hold its data."""

    def judge(held: Held) -> tuple[Effect, str]:
        if _listed(held, [write]):
            return "touched", "That version is in its chain."
        if kept := _listed(held, later):
            if max(later[each] for each in kept) > Certainty.POSSIBLE:
                return "touched", "Its chain holds a later version that kept that one's rows."
            return "possible", "Its chain holds a later version in which that one's rows may remain."
        job, time = named(write.run.job) if write.run else None, moment_of(write.time)
        if any(each.job == job and each.first <= time <= each.last for each in held.spans):
            return "possible", "That version is dated among the earlier writes that it counts without listing."
        if not held.versions:
            return "possible", "Its chain holds the dataset, but no known version of it."
        return "clear", "Its chain holds other versions of the dataset."

    return judge


def _held_of(archive: Archive, dataset: Dataset, row: Reliance) -> Held | None:
    """A name that a rename has touched may have meant another dataset. The versions tell; failing those, the date."""
    held, key = msgspec.json.decode(row.held, type=Held), bytes(row.key)
    if archive.identity.tenures.count(key) == 1:
        return held
    if held.versions:
        return held if _listed(held, archive.history(dataset).timeline.versions) else None
    return held if not row.is_alias and archive.locate(key, question_of(row.report).at) is dataset else None


def _listed(held: Held, writes: Collection[Write]) -> list[Write]:
    """A snapshot may have been read, or tied to its run, only since the report."""
    snapshots = {each.snapshot_id for each in held.versions if each.snapshot_id}
    runs = {(each.run_id, each.job) for each in held.versions}
    bare_runs = {(each.run_id, each.job) for each in held.versions if not each.snapshot_id}
    return [
        each
        for each in writes
        if each.snapshot_id in snapshots
        or (each.run and (each.run.id, named(each.run.job)) in (bare_runs if each.snapshot_id else runs))
    ]


def _rows(reports: QuerySet[Report], keys: Collection[Key]) -> dict[Report, list[Reliance]]:
    found: dict[Report, list[Reliance]] = defaultdict(list)
    rows = Reliance.objects.filter(key__in=keys, report__in=reports).select_related("report")
    for row in rows.order_by("-report__finished_at", "id"):
        found[row.report].append(row)
    return found


def _shown(report: Report, effect: Effect, why: str) -> Relying:
    question = question_of(report)
    return Relying(
        report=str(report.id),
        subject=question.subject,
        at=moment_of(question.at),
        issued=report.finished_at,
        is_superseded=Report.objects.issued().filter(supersedes=report).exists(),
        effect=effect,
        why=why,
    )
