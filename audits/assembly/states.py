"""Each dataset as one chain used it, for comparing."""

from collections import defaultdict
from typing import Any, NamedTuple

from audits.assembly.quality import quality_evidence
from audits.assembly.runs import version_id, versions_of
from audits.assembly.work import inputs_of, total_of, work_of, written_by
from audits.comparison.sides import Column, Input, Schema, State
from audits.comparison.values import Told
from audits.evidence.chain import Check, Version
from governance.chain.datasets import Dataset
from governance.chain.graph import Graph, Node, Read
from governance.chain.history import Archive, History
from governance.chain.mappings import Mappings
from governance.chain.profiles import profiles
from governance.chain.versions import Observed
from governance.instants import Instant
from governance.lineage.statements import Role
from governance.provenance.claims import Claim
from governance.provenance.tables import MILLISECOND
from governance.provenance.values import Basis

_MATCHES: dict[str, Basis] = {"pinned": "declared", "declared": "reported"}


class Use(NamedTuple):
    read: Read
    """The one that stands for the dataset: the subject's own; else the latest of its newest version."""

    nodes: list[Node]
    """Oldest first."""

    @property
    def steps(self) -> list[Node]:
        """Each job's latest. Compaction, or a write by hand, is no step, and leaves the one before it standing."""
        latest = {each.run.job if each.run else None: each for each in self.nodes if each.run or each.declarations}
        if None in latest and latest[None].write is None and len(latest) > 1:
            del latest[None]
        return sorted(latest.values(), key=_age)


def uses_of(graph: Graph) -> dict[Dataset, Use]:
    nodes: dict[Dataset, list[Node]] = defaultdict(list)
    for node in sorted(graph.nodes, key=_age):
        nodes[node.dataset].append(node)
    reads = sorted(
        (read for read in graph.reads if read.nodes),
        key=lambda read: (read.into is None, read.match != "previous", _age(read.nodes[0]), read.reader.start),
    )
    best = {read.dataset: read for read in reads}
    return {dataset: Use(best[dataset], nodes[dataset]) for dataset in graph.datasets}


def _age(node: Node) -> tuple[object, ...]:
    return (node.write.order if node.write else ()), node.reader.start


def states_of(
    archive: Archive, graph: Graph, uses: dict[Dataset, Use], *, checked_by: Instant | None
) -> dict[str, State]:
    """Two dates may share a version, and then differ only in the checks that had run by each."""
    versions: dict[str, dict[str, Version]] = defaultdict(dict)
    for version in versions_of(archive, graph):
        versions[version.dataset][version.id] = version
    checks: dict[tuple[str, str | None], list[Check]] = defaultdict(list)
    for check in quality_evidence(archive, graph, checked_by).checks:
        checks[check.dataset, check.version].append(check)
    steps = [node for use in uses.values() for node in use.steps]
    archive.runs.load_ancestors(node.run for node in steps if node.run)
    Mappings(archive).load(steps)
    states = {}
    for (dataset, use), profile in zip(uses.items(), profiles(archive, uses), strict=True):
        read, node = use.read, use.read.nodes[0]
        key = version_id(dataset, node.write) if node.write else None
        is_unseen = read.declared_version is not None and read.match not in _MATCHES
        # What is on record of another version says nothing of the one that the reader named.
        counted, own_steps = None if node.is_view or is_unseen else node.write, [] if is_unseen else use.steps
        states[dataset.id] = State(
            profile=profile,
            used=versions[dataset.id][key] if key else None,
            match_basis=_MATCHES.get(read.match, "inferred"),
            versions=tuple(versions[dataset.id].values()),
            unseen=Told(value=read.declared_version, basis="reported", entries=read.entries) if is_unseen else Told(),
            work=tuple(work_of(archive, each) for each in own_steps),
            inputs=tuple(
                Input(
                    dataset=each.dataset.id,
                    basis="declared" if each.declaration else "reported",
                    reconstructed=each.reconstructed,
                    entries=each.entries,
                )
                for step in own_steps
                for each in inputs_of(step)
                if each.nodes
            ),
            upstream=tuple(dict.fromkeys(each.dataset.id for one in use.nodes for each in one.reads if each.nodes)),
            schema=None if is_unseen else _schema(archive.history(dataset), read),
            total=total_of(counted),
            written=written_by(counted),
            checks=() if is_unseen else tuple(checks[dataset.id, key]),
        )
    return states


def _schema(history: History, read: Read) -> Schema | None:
    """That of the version used. The subject is read at the time asked about, and may be altered by then."""
    node, is_subject = read.nodes[0], read.match == "subject"
    write = node.write
    if write and write.snapshot and (observed := _observed(write.snapshot, read.reader.end if is_subject else None)):
        return observed
    # A run may tell the columns only in its last event.
    time = write.time if write and not (is_subject or node.is_view or write.is_stream) else read.reader.end
    own = {each.entry for each in write.mentions} if write else set()

    def weight(claim: Claim[Any]) -> tuple[object, ...]:
        return write is not None and claim.since > write.time, claim.latest.entry in own, claim.latest.rank

    for claims in history.schemas:
        if claim := max((each for each in claims.in_force(time) if each.value), key=weight, default=None):
            return Schema(
                columns=tuple(Column(name=each.name, type=each.type, field=None) for each in claim.value),
                source=claim.source,
                own=claim.latest.entry in own,
                by_reader=claim.latest.role == Role.INPUT,
                basis=claim.basis,
                entries=(claim.latest.entry,),
            )
    return None


def _observed(snapshot: Observed, read_at: Instant | None) -> Schema | None:
    """Iceberg dates no schema, so one that no snapshot uses counts from the table's last update."""
    table, number, entries = snapshot.table, snapshot.record.schema, snapshot.entries
    if (
        read_at is not None
        and table.latest.updated * MILLISECOND <= read_at
        and table.latest.current_schema is not None
    ):
        number, entries = table.latest.current_schema, (table.entry,)
    if number is None or number not in table.schemas:
        return None
    fields = (
        Column(name=name, type=kind, field=f"{table.uuid} {n}") for n, name, kind in table.schemas[number].columns
    )
    return Schema(columns=tuple(fields), source="", own=True, by_reader=False, basis="observed", entries=entries)
