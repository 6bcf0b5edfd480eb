"""What happened around the chain's versions, as evidence."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from audits.assembly.runs import cited, run_ref, version_id, version_ids
from audits.evidence.chain import Incident
from governance.chain import surroundings
from governance.chain.datasets import Dataset
from governance.chain.graph import Graph, Read
from governance.chain.history import Archive
from governance.chain.versions import Change, RunWrite
from governance.instants import Instant, moment_of
from governance.lineage.facets import quality
from governance.lineage.runs import Run
from governance.lineage.statements import Role


def incidents_of(archive: Archive, graph: Graph) -> tuple[Incident, ...]:
    """In time order. One that bears on several versions is listed once."""
    found: dict[Incident, set[str]] = {}
    reads: dict[Dataset, list[Read]] = defaultdict(list)
    for read in graph.reads:
        reads[read.dataset].append(read)
    around = (
        incident
        for dataset, group in reads.items()
        for find in (_other_writes, _changes)
        for incident in find(archive, dataset, group)
    )
    for incident in (*around, *_twins(archive, graph), *_of_datasets(archive, graph)):
        found.setdefault(replace(incident, versions=()), set()).update(incident.versions)
    merged = (replace(incident, versions=tuple(sorted(versions))) for incident, versions in found.items())
    return tuple(sorted(merged, key=_order))


def _order(each: Incident) -> tuple[object, ...]:
    return each.time, each.kind, each.dataset, (each.run.run_id, each.run.job.name) if each.run else (), each.note or ""


def _base(dataset: Dataset, time: Instant, run: Run | None, versions: tuple[str, ...] = ()) -> Incident:
    return Incident(
        kind="change",
        dataset=dataset.id,
        time=moment_of(time),
        run=run_ref(run) if run else None,
        note=None,
        versions=versions,
        entries=tuple(run.entries) if run else (),
    )


def _other_writes(archive: Archive, dataset: Dataset, reads: list[Read]) -> Iterator[Incident]:
    attempts: dict[RunWrite, list[str]] = defaultdict(list)
    for read in reads:
        versions = version_ids(read.nodes[:1])
        for write in surroundings.attempts_before(archive.history(dataset).timeline, read):
            attempts[write] += versions
        for other in surroundings.concurrent_writes(archive, read):
            base = _base(dataset, other.time, other.run, versions)
            yield replace(base, kind="concurrent", entries=tuple(other.entries))
    for write, affected in attempts.items():
        conflict = " and as ".join(write.run.outcomes) if len(write.run.outcomes) > 1 else None
        yield replace(_base(dataset, write.run.until, write.run, tuple(affected)), kind="attempt", note=conflict)


def _changes(archive: Archive, dataset: Dataset, reads: list[Read]) -> Iterator[Incident]:
    """A version is tied only to the first drop and the first rollback after it, or to a truncation before its read."""
    timeline, at = archive.history(dataset).timeline, archive.cut.at
    rollbacks = [each for each in timeline.changes if each.change == "ROLLBACK"]
    affected: dict[Change, list[str]] = defaultdict(list)
    for read in reads:
        wipe = timeline.first_wipe_after(surroundings.version_time(read))
        while wipe and wipe.change != "DROP" and wipe.time > read.reader.start:
            wipe = timeline.first_wipe_after(wipe.time)
        if wipe:
            affected[wipe] += version_ids(read.nodes[:1])
        after = bisect_right(rollbacks, surroundings.version_time(read), key=lambda each: each.time)
        for rollback in rollbacks[after : after + 1]:
            affected[rollback] += version_ids(read.nodes[:1])
    since = min(map(surroundings.version_time, reads))
    last_read = max((read.reader.start for read in reads if read.into), default=since)
    for change in timeline.changes:
        if since < change.time <= at:
            kind = {"TRUNCATE": "emptied", "ROLLBACK": "rollback"}.get(change.change, "change")
            if change.change == "DROP":
                kind = "remade" if surroundings.is_made_again(timeline, change, at, last_read) else "drop"
            base = _base(dataset, change.time, change.run, tuple(affected[change]))
            yield replace(base, kind=kind, note=change.change, entries=change.entries)


def _twins(archive: Archive, graph: Graph) -> Iterator[Incident]:
    twins = {dataset: surroundings.Twins(archive.runs, archive.history(dataset)) for dataset in graph.datasets}
    for node in graph.nodes:
        if node.write and node.run:
            for twin in twins[node.dataset].of(node.run):
                base = _base(node.dataset, twin.time, twin.run, (version_id(node.dataset, node.write),))
                yield replace(base, kind="twin")


def _of_datasets(archive: Archive, graph: Graph) -> Iterator[Incident]:
    for dataset in graph.datasets:
        for rename in dataset.renames:
            if rename.time <= archive.cut.at:
                note = f"from {dataset.names[rename.old].name} to {dataset.names[rename.new].name}"
                base = _base(dataset, rename.time, archive.runs[rename.run] if rename.run else None)
                yield replace(base, kind="rename", note=note, entries=rename.entries)
        history = archive.history(dataset)
        future = [(said.time, said.entry) for each in history.writes for said in each.run.events if not said.plausible]
        telling = (each for each in history.mentions if each.role == Role.SUBJECT or quality.ASSERTIONS in each.facets)
        future += [(each.time, each.entry) for each in telling if not each.rank[0]]
        if future:
            base = _base(dataset, max(future)[0], None)
            yield replace(base, kind="future-time", entries=cited(entry for _, entry in future))
