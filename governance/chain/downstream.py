"""What a dataset feeds: by each job's latest run, and by declared edges."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from governance.chain.datasets import Dataset, Tenure
from governance.chain.declarations import Declarations
from governance.chain.history import Archive
from governance.chain.versions import write_time
from governance.chain.wiring import Wiring
from governance.instants import Instant
from governance.lineage.facets import dbt
from governance.lineage.facets.columns import Lineage
from governance.lineage.names import Key, Name
from governance.lineage.runs import Run
from governance.lineage.statements import Flag, Mention, Role, merged


class Flow(NamedTuple):
    source: Dataset
    target: Dataset
    job: Name | None
    declared: bool
    lineages: list[Lineage]
    entries: tuple[int, ...]


@dataclass
class Reach:
    datasets: dict[Dataset, Tenure]
    flows: list[Flow] = field(default_factory=list)
    truncated: bool = False


class _Step(NamedTuple):
    """A run or a declaration that may read a dataset."""

    job: Name | None
    run: Run | None
    mentions: list[Mention]
    read_at: Instant
    written_at: Instant


def downstream(archive: Archive, subject: Tenure, *, limit: int, depth: int | None = None) -> Reach:
    return _Descent(archive).run(subject, limit, depth)


class _Descent:
    def __init__(self, archive: Archive) -> None:
        self.archive, self.at = archive, archive.cut.at
        self.declarations = Declarations(archive)
        self.steps: dict[Key, list[_Step]] = {}

    def run(self, subject: Tenure, limit: int, depth: int | None) -> Reach:
        reach = Reach({self.archive.identity.dataset(subject): subject})
        level, done = list(reach.datasets), 0
        while level and done != depth:
            self.archive.load(level)
            pairs = [(dataset, step) for dataset in level for step in self.steps_reading(dataset)]
            self.archive.identity.load(each.name for _, step in pairs for each in step.mentions)
            found = [(step, *each) for dataset, step in pairs for each in self.flows(dataset, step)]
            self.archive.load(flow.target for _, _, flow in found)
            level, done = [], done + 1
            for step, tenure, flow in sorted(
                found, key=lambda each: (each[2].target.names[each[1]], each[2].job or ())
            ):
                if not self.stands(step, flow):
                    continue
                if flow.target not in reach.datasets:
                    if len(reach.datasets) >= limit:
                        reach.truncated = True
                        continue
                    reach.datasets[flow.target] = tenure
                    level.append(flow.target)
                reach.flows.append(flow)
        return reach

    def steps_reading(self, dataset: Dataset) -> Iterator[_Step]:
        reads = [each for each in self.archive.history(dataset).mentions if each.role in (Role.INPUT, Role.CITED)]
        jobs = sorted({each.job for each in reads if each.job})
        self.declarations.load_jobs(jobs)
        for job in jobs:
            if job not in self.steps:
                self.steps[job] = list(self.steps_of(job))
            yield from self.steps[job]
        by_events = sorted({each.entry: each.time for each in reads if not each.job}.items())
        self.archive.facts.load_mentions_in(entry for entry, _ in by_events)
        for entry, time in by_events:
            yield _Step(None, None, self.archive.facts.mentions_in[entry], time, time)

    def steps_of(self, job: Key) -> Iterator[_Step]:
        if run := self.latest_run(job):
            mentions = self.archive.runs.mentions(run, Role.INPUT, Role.OUTPUT, Role.CITED)
            yield _Step(run.job, run, mentions, run.start, write_time(run))
        if declaration := self.declarations.of_job(job, self.at):
            yield _Step(declaration.job, None, declaration.mentions, declaration.time, declaration.time)

    def latest_run(self, job: Key) -> Run | None:
        """A run that failed or is still open before it named an output says nothing about what the job feeds."""
        for run_ids in self.archive.facts.run_ids_of(job, self.at):
            self.archive.runs.load(run_ids)
            runs = [run for run_id in run_ids for run in self.archive.runs.with_id(run_id) if run.key.job == job]
            telling = [
                run for run in runs if run.has(Flag.OUTPUTS) or (run.state == "COMPLETE" and run.has(Flag.INPUTS))
            ]
            if telling:
                return max(telling, key=lambda run: (run.start, run.id))
        return None

    def flows(self, source: Dataset, step: _Step) -> Iterator[tuple[Tenure, Flow]]:
        def read(key: Key) -> Dataset:
            return self.archive.dataset(key, step.read_at)

        wiring = Wiring(step.mentions, read)
        entries = tuple(sorted({each.entry for each in step.mentions}))
        tenures = (self.archive.identity.tenure(key, step.written_at) for key in wiring.outputs)
        for target, tenure in {self.archive.identity.dataset(each): each for each in tenures}.items():
            feeds, lineages = wiring.feeds(target)
            if target is not source and any(read(feed.key) is source for feed in feeds):
                yield tenure, Flow(source, target, step.job, step.run is None, lineages, entries)

    def stands(self, step: _Step, flow: Flow) -> bool:
        history = self.archive.history(flow.target)
        if step.run is None:
            standing = self.declarations.explaining(history, self.at)
            return any(set(flow.entries) <= set(each.entries) for each in standing)
        # dbt names an audit table for every test, whether or not it makes one.
        model = merged(each for each in history.mentions if each.run == step.run.key).get(dbt.MODEL)
        return not (model and model.materialized == "test") and any(write.run is step.run for write in history.writes)
