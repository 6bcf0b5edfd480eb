"""Which run wrote a snapshot, by the strongest evidence that there is."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from governance.chain.datasets import EVER
from governance.chain.versions import NO_VERSION, Observed, RunWrite, Tie
from governance.instants import MINUTE, Instant
from governance.lineage.facets import execution
from governance.lineage.runs import Run, Runs
from governance.lineage.statements import Flag
from governance.provenance.acts import Accounting
from governance.provenance.decisions import Decisions
from governance.provenance.readings import Snapshot
from governance.provenance.tables import MILLISECOND

RUN_ID = "openlineage.run-id"
ENGINE_IDS = ("spark.app.id", "app-id", "trino_query_id", "flink.job-id")


class Ties:
    def __init__(
        self, runs: Runs, writes: Sequence[RunWrite], repeats: Mapping[RunWrite, RunWrite], decisions: Decisions
    ) -> None:
        self._runs, self._decisions = runs, decisions
        self._writes = [each for each in writes if each.change not in NO_VERSION]
        self._unnamed: dict[Run, RunWrite] = {}
        self._reported: dict[str, list[RunWrite]] = defaultdict(list)
        self._versioned: dict[str, list[RunWrite]] = defaultdict(list)
        self._by_id: dict[str, list[RunWrite]] = defaultdict(list)
        self._by_engine: dict[str, list[RunWrite]] | None = None
        for said, write in (*((each, each) for each in self._writes), *repeats.items()):
            for label in said.commits:
                self._reported[label].append(write)
            for label in said.labels - said.commits:
                self._versioned[label].append(write)
        for write in self._writes:
            for run_id in (write.run.id, *(runs.ancestors(write.run) if repeats else ())):
                self._by_id[run_id].append(write)

    def of(self, snapshots: Iterable[Observed]) -> Iterator[tuple[Observed, RunWrite | None]]:
        """In the order of their commits. It sets each one's `tie`."""
        waiting = sorted(self._writes, key=lambda each: each.run.start, reverse=True)
        running: list[RunWrite] = []
        for snapshot in sorted(snapshots, key=committed):
            time = committed(snapshot)
            while waiting and waiting[-1].run.start <= time:
                running.append(waiting.pop())
            running = [each for each in running if time <= _until(each.run)]
            snapshot.tie, write = self._tie(snapshot, running)
            yield snapshot, write

    def _tie(self, snapshot: Observed, running: list[RunWrite]) -> tuple[Tie | None, RunWrite | None]:
        record, time = snapshot.record, committed(snapshot)
        if write := _first(self._reported.get(record.id, ())):
            return "commit-report", write
        run_id = record.summary.get(RUN_ID)
        if run_id and (write := _one(self._by_id.get(run_id) or self._not_naming_it(run_id), running)):
            return "run-id", write
        # A run that changed nothing reports the version that it found, which it didn't write.
        if write := _first(each for each in self._versioned.get(record.id, ()) if each.run.start <= time + MINUTE):
            return "version", write
        engine_ids = _engine_ids(record)
        if write := _one([each for key in engine_ids for each in self._sharing(key)], running):
            return "engine-id", write
        if accounts := self._decisions.standing((Accounting, record.id), EVER):
            snapshot.account = accounts[0].act
            return "person", None
        if len(running) == 1 and record.operation != "replace" and not run_id and record.committed:
            theirs = self._engine_ids_of(running[0].run) if engine_ids else set()
            if not theirs or theirs & engine_ids:
                return "time", running[0]
        return None, None

    def _not_naming_it(self, run_id: str) -> list[RunWrite]:
        """The snapshot says that it is theirs, though their events leave the table out. A limited token can't."""
        runs = (run for run in self._runs.with_id(run_id) if not run.has(Flag.LIMITED))
        return [self._unnamed.setdefault(run, RunWrite(run, [], False)) for run in runs]

    def _sharing(self, engine_id: str) -> list[RunWrite]:
        if self._by_engine is None:
            self._runs.load_ancestors(each.run for each in self._writes)
            self._by_engine = defaultdict(list)
            for write in self._writes:
                for key in self._engine_ids_of(write.run):
                    self._by_engine[key].append(write)
        return self._by_engine.get(engine_id, [])

    def _engine_ids_of(self, run: Run) -> set[str]:
        """Spark names its application once, on the parent."""
        family = (run, *(each for run_id in self._runs.ancestors(run) for each in self._runs.with_id(run_id)))
        facets = (execution.APPLICATION, execution.EXTERNAL_QUERY)
        return {key for each in family for facet in facets if (key := each.facets.get(facet))}


def committed(snapshot: Observed) -> Instant:
    return snapshot.record.committed * MILLISECOND if snapshot.record.committed else snapshot.time


def _engine_ids(record: Snapshot) -> set[str]:
    return {record.summary[each] for each in ENGINE_IDS if each in record.summary}


def _until(run: Run) -> Instant:
    return EVER if run.streaming and run.end is None else run.until


def _first(writes: Iterable[RunWrite]) -> RunWrite | None:
    return min(writes, key=lambda each: (each.run.start, each.run.id, each.run.job), default=None)


def _one(writes: Iterable[RunWrite], running: list[RunWrite]) -> RunWrite | None:
    """Where several runs share an id, the only one that was running."""
    found = set(writes)
    found = found if len(found) == 1 else found.intersection(running)
    return found.pop() if len(found) == 1 else None
