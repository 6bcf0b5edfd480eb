"""What happened to a dataset between two chains' uses of it."""

from collections import defaultdict
from itertools import pairwise
from typing import Literal

from audits.assembly.states import Use
from audits.assembly.work import work_of
from audits.comparison.sides import Meanwhile, Upset
from governance.chain.graph import Node
from governance.chain.history import Archive
from governance.chain.mappings import Mappings
from governance.chain.versions import Reader, Write
from governance.chain.walk import step_of
from governance.instants import moment_of
from governance.lineage.names import Name
from governance.lineage.runs import Run
from governance.provenance.authorship import authorship_of

_UPSETS: dict[str, Literal["rolled-back", "dropped", "emptied"]] = {
    "ROLLBACK": "rolled-back",
    "DROP": "dropped",
    "TRUNCATE": "emptied",
}


def meanwhile(archive: Archive, before: Use, after: Use) -> Meanwhile:
    dataset = after.read.dataset
    timeline = archive.history(dataset).timeline
    was, now = ({node.write for node in use.steps} for use in (before, after))
    # A job that ran in neither side's time since would stretch the span back to its last run.
    ends = (was ^ now) | {node.write for node in before.steps[-1:]}
    positions = [timeline.positions[each] for each in ends if each in timeline.positions and each]
    span = timeline.versions[min(positions) : max(positions) + 1] if positions else []
    writes = {each.run: each for each in span if each.run}
    archive.runs.load_ancestors(writes)
    turning = _around_new_commits(archive, writes)
    archive.runs.load_datasets(turning)
    nodes = [
        step_of(archive, dataset, write) if run in turning else Node(dataset, write, Reader.of(run), is_view=False)
        for run, write in writes.items()
    ]
    Mappings(archive).load(nodes)
    start, end = sorted(use.read.reader.start for use in (before, after))
    return Meanwhile(
        work=tuple(sorted((work_of(archive, node) for node in nodes), key=lambda each: each.position)),
        upsets=tuple(
            Upset(
                kind=_UPSETS[each.change],
                time=moment_of(each.time),
                basis="observed" if archive.history(dataset).tables and not each.run else "reported",
                entries=each.entries,
            )
            for each in timeline.changes
            if start < each.time <= end and each.change in _UPSETS
        ),
    )


def _around_new_commits(archive: Archive, writes: dict[Run, Write]) -> set[Run]:
    """Only these runs' inputs are looked up: there may be years of others."""
    by_job: dict[Name, list[tuple[Run, str | None]]] = defaultdict(list)
    for run in writes:
        by_job[run.job].append((run, authorship_of(run, archive.runs).code_version))
    turns = (pair for runs in by_job.values() for pair in pairwise(runs) if pair[0][1] != pair[1][1])
    return {run for pair in turns for run, _ in pair} | {runs[end][0] for runs in by_job.values() for end in (0, -1)}
