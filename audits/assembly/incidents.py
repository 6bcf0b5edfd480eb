"""What happened around the chain's versions, as evidence."""

from collections.abc import Iterator

from msgspec.structs import replace

from audits.assembly.runs import cited, run_ref, version_id, version_ids
from audits.evidence.chain import Incident
from governance.chain import surroundings
from governance.chain.datasets import Dataset
from governance.chain.graph import Graph, Read
from governance.chain.history import Archive
from governance.instants import Instant, moment_of
from governance.lineage.runs import Run
from governance.lineage.statements import Role


def incidents_of(archive: Archive, graph: Graph) -> tuple[Incident, ...]:
    """In time order. One that bears on several versions is listed once."""
    found: dict[Incident, set[str]] = {}
    around_reads = (each for read in graph.reads for each in _around(archive, read))
    for incident in (*around_reads, *_twins(archive, graph), *_of_datasets(archive, graph)):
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


def _around(archive: Archive, read: Read) -> Iterator[Incident]:
    versions = version_ids(read.nodes[:1])
    for write in surroundings.attempts_before(archive, read):
        conflict = " and as ".join(write.run.outcomes) if len(write.run.outcomes) > 1 else None
        yield replace(_base(read.dataset, write.run.until, write.run, versions), kind="attempt", note=conflict)
    for write in surroundings.concurrent_writes(archive, read):
        yield replace(_base(read.dataset, write.time, write.run, versions), kind="concurrent")
    for change in surroundings.changes_since(archive, read):
        kind = "change"
        if change.change == "DROP":
            kind = "remade" if surroundings.is_made_again(archive, read, change) else "drop"
        base = _base(read.dataset, change.time, change.run, versions)
        yield replace(base, kind=kind, note=change.change, entries=change.entries)


def _twins(archive: Archive, graph: Graph) -> Iterator[Incident]:
    twins = {dataset: surroundings.Twins(archive.runs, archive.history(dataset)) for dataset in graph.datasets}
    for node in graph.nodes:
        if node.write:
            for twin in twins[node.dataset].of(node.write):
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
        future += [
            (each.time, each.entry) for each in history.mentions if each.role == Role.SUBJECT and not each.rank[0]
        ]
        if future:
            base = _base(dataset, max(future)[0], None)
            yield replace(base, kind="future-time", entries=cited(entry for _, entry in future))
