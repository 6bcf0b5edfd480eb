"""What one version's data reached, as against all that lies downstream of its dataset."""

from collections.abc import Iterator

from audits.evidence.lookup import when
from audits.tracing.items import consumer_items, dataset_item, figure_item, metric_item
from audits.tracing.values import Effect, FailedCheck, Touched
from governance.chain.checks import inspections_by_dataset, judged
from governance.chain.datasets import Dataset
from governance.chain.descendants import Certainty, Descendants
from governance.chain.downstream import Reach
from governance.chain.figures import pins_of, sources_of, walk_of_figure
from governance.chain.history import Archive
from governance.chain.horizon import Within
from governance.chain.inspections import Inspection
from governance.chain.versions import Write
from governance.errors import UnknownSubjectError
from governance.instants import moment_of
from governance.provenance.metrics import all_figures, find_metric
from governance.text import counted, in_quotes

_MATCHED = {
    Certainty.NAMED: "",
    Certainty.BY_TIME: " Versions were matched by time, since a reader named none.",
}


def effect_of(certainty: Certainty) -> Effect:
    return "touched" if certainty > Certainty.POSSIBLE else "possible" if certainty else "clear"


def find_version(archive: Archive, dataset: Dataset, label: str) -> Write:
    write = archive.history(dataset).timeline.called(label, archive.cut.at)
    if write is None or write.time > archive.cut.at:
        raise UnknownSubjectError(
            f"The dataset had no version {in_quotes(label)} by then. Give a snapshot's or a run's id."
        )
    return write


def failed_checks(archive: Archive, dataset: Dataset) -> dict[Write, FailedCheck]:
    """Newest first. A failure that a later result on the same version replaced is none."""
    looks: dict[Write, list[Inspection]] = {}
    for each in inspections_by_dataset(archive, [dataset])[dataset]:
        if each.version and each.version.is_version and each.version.time <= archive.cut.at:
            looks.setdefault(each.version, []).append(each)
    found = {}
    for write in sorted(looks, key=lambda each: each.order, reverse=True):
        failed = (each for _, each, stands in judged(looks[write]) if stands and each.result == "fail")
        if names := sorted({each.name + f" on {each.column}" * bool(each.column) for each in failed}):
            found[write] = shown_version(write, *names)
    return found


def shown_version(write: Write, *checks: str) -> FailedCheck:
    label = write.snapshot_id or (write.run.id if write.run else "")
    return FailedCheck(version=label, written=moment_of(write.time), checks=checks)


def of_version(archive: Archive, subject: Dataset, write: Write, found: Descendants, reach: Reach) -> Iterator[Touched]:
    at, listed = archive.cut.at, {subject.id: subject}
    holding = {
        dataset: [
            each for each in archive.history(dataset).timeline.versions if each in found.writes and each is not write
        ]
        for dataset in found.datasets
    }
    exposed = _exposed(archive, {subject, *(each for each in holding if holding[each])}, reach)
    for dataset, now in found.at_cut.items():
        if holding[dataset] or (dataset is not subject and (now or dataset in reach.datasets)):
            listed[dataset.id] = dataset
            is_live = not holding[dataset] and (now or dataset in exposed)
            effect, why = _of_live(now) if is_live else _of_stored(holding[dataset], found, now)
            yield Touched(item=dataset_item(archive, dataset), effect=effect, why=why)
    for consumer, item in consumer_items(archive, listed.values()):
        dataset = listed[consumer.dataset]
        uses = f"It uses {dataset.name_at(at).name}"
        if (now := found.at_cut[dataset]) > Certainty.POSSIBLE:
            yield Touched(item=item, effect="touched", why=f"{uses}, which still holds that data.")
        elif now or dataset in exposed:
            yield Touched(item=item, effect="possible", why=f"{uses}, and nothing records which versions it has read.")
        else:
            yield Touched(item=item, effect="clear", why=f"{uses}, which that version never reached.")
    yield from _figures(archive, found, listed)


def _exposed(archive: Archive, reached: set[Dataset], reach: Reach) -> set[Dataset]:
    """Those that the version reached, and the views and dashboards over them."""

    def is_live(dataset: Dataset) -> bool:
        history, at = archive.history(dataset), archive.cut.at
        return (newest := history.timeline.newest(at)) is None or history.is_view(newest, at)

    flows = [each for each in reach.flows if is_live(each.target)]
    while more := {each.target for each in flows if each.source in reached} - reached:
        reached = reached | more
    return reached


def _of_stored(holding: list[Write], found: Descendants, now: Certainty) -> tuple[Effect, str]:
    if not holding:
        return "clear", "It lies downstream, but nothing on record carried that version to it."
    best = max(found.writes[each] for each in holding)
    if best == Certainty.POSSIBLE:
        return "possible", "Nothing says whether a write on the way replaced that data or added to it."
    sure = [each for each in holding if found.writes[each] > Certainty.POSSIBLE]
    # An overwrite may be two snapshots, of which the first only deletes.
    sure = [each for each in sure if not (each.snapshot and each.snapshot.record.operation == "delete")] or sure
    first = when(moment_of(sure[0].time))
    since = "still holds" if now > Certainty.POSSIBLE else "may hold" if now else "doesn't hold"
    matched = _MATCHED[min(found.writes[each] for each in sure)]
    return (
        "touched",
        f"That data went into {counted(len(sure), 'version')} of it, from {first}. The newest {since} it.{matched}",
    )


def _of_live(now: Certainty) -> tuple[Effect, str]:
    """A view or a dashboard has no versions of its own."""
    if now > Certainty.POSSIBLE:
        return "touched", "It has no recorded data of its own, and what it is made from still holds that data."
    return "possible", "It has no recorded data of its own, so nothing tells whether it has shown that data."


def _figures(archive: Archive, found: Descendants, listed: dict[str, Dataset]) -> Iterator[Touched]:
    for figure in (each.value for each in all_figures(archive.register) if each.value.earliest <= archive.cut.at):
        metric = find_metric(archive.register, figure.metric)
        if not ((definition := metric.nearest(figure.time)) and definition.metric.sources):
            continue
        if any(each.id in listed for each in (*sources_of(archive, metric, figure.time), *pins_of(archive, figure))):
            certainty = found.in_chain(walk_of_figure(archive, figure, limit=found.limit, guide=Within(listed)))
            if certainty > Certainty.POSSIBLE:
                why = f"That version is in its chain.{_MATCHED[certainty]}"
            else:
                why = "That data may remain in a version in its chain." if certainty else "It rests on other versions."
            item = figure_item(metric_item(archive, metric), figure)
            yield Touched(item=item, effect=effect_of(certainty), why=why)
