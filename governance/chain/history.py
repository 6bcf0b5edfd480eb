"""All that is on record about datasets under one cut, fetched many datasets at a time."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from governance.chain.cut import Cut
from governance.chain.datasets import EVER, Dataset, Tenure
from governance.chain.identity import Identity
from governance.chain.versions import NO_VERSION, Change, Timeline, Write, write_time
from governance.instants import Instant
from governance.lineage.facets import Facets, dbt, description, execution, identity
from governance.lineage.facts import Facts, by_run
from governance.lineage.names import Key
from governance.lineage.runs import Runs
from governance.lineage.statements import Flag, Mention, Role
from governance.provenance.ownership import Ownership


class History:
    """One dataset's."""

    def __init__(self, dataset: Dataset, mentions: list[Mention], writes: list[Write], changes: list[Change]) -> None:
        self.dataset, self.mentions, self.writes, self.changes = dataset, mentions, writes, changes
        self._timelines: dict[Tenure, Timeline] = {}

    def timeline(self, tenure: Tenure) -> Timeline:
        table = self.dataset.table_of(tenure)
        if table not in self._timelines:
            self._timelines[table] = Timeline(self.dataset, tenure, self.writes, self.changes)
        return self._timelines[table]

    @cached_property
    def ownership(self) -> Ownership:
        return Ownership(self.mentions)

    @cached_property
    def declared(self) -> list[Mention]:
        """Mentions by events that have no run."""
        return [each for each in self.mentions if each.run is None and each.role in (Role.OUTPUT, Role.SUBJECT)]

    def is_view(self, write: Write | None, time: Instant) -> bool:
        """By the write's own word; else by the first that was said while it stood; else by the last before it."""
        if write and (own := _says_view(write.facets)) is not None:
            return own
        times, views = self._kinds
        if not times:
            return False
        since, until = (write.time if write else time), EVER
        if write and (later := self.timeline(write.tenure).between(write.time, EVER)):
            until = later[0].run.start
        position = bisect_left(times, since)
        if position < len(times) and times[position] < until and (write or not position):
            return views[position]
        return position > 0 and views[position - 1]

    @cached_property
    def _kinds(self) -> tuple[list[Instant], list[bool]]:
        said = sorted((each.time, view) for each in self.mentions if (view := _says_view(each.facets)) is not None)
        return [time for time, _ in said], [view for _, view in said]


def _says_view(facets: Facets) -> bool | None:
    if kind := facets.get(description.DATASET_TYPE):
        return kind.type == "VIEW" and "MATERIALI" not in kind.subtype
    model = facets.get(dbt.MODEL)
    return model.materialized in ("view", "ephemeral") if model and model.materialized else None


class Archive:
    """The way to every dataset's history. It lives for one question, and remembers what it has fetched."""

    def __init__(self, cut: Cut) -> None:
        self.cut = cut
        self.facts = Facts(cut.ledger_size)
        self.runs = Runs(self.facts)
        self.identity = Identity(self.facts, self.runs)
        self._histories: dict[Dataset, History] = {}

    def history(self, dataset: Dataset) -> History:
        if dataset not in self._histories:
            self.load([dataset])
        return self._histories[dataset]

    def dataset(self, key: Key, time: Instant) -> Dataset:
        return self.identity.dataset(self.identity.tenure(key, time))

    def locate(self, key: Key, time: Instant) -> Tenure:
        """What a name means at a time. A name that nobody has used since its rename still means the renamed table."""
        tenure = self.identity.tenure(key, time)
        while tenure.number:
            dataset = self.identity.dataset(tenure)
            if len(dataset.names) > 1 or self.history(dataset).mentions:
                break
            tenure = Tenure(key, tenure.number - 1)
        return tenure

    def load(self, datasets: Iterable[Dataset]) -> None:
        fresh = [dataset for dataset in dict.fromkeys(datasets) if dataset not in self._histories]
        keys = {tenure.key for dataset in fresh for tenure in dataset.names}
        self.facts.load_mentions(keys)
        outputs = [each for key in keys for each in self.facts.mentions[key] if each.role == Role.OUTPUT]
        self.runs.load(each.run.run_id for each in outputs if each.run)
        self.facts.load_declarations(each.job for each in outputs if each.job and not each.run)
        drafts = {dataset: self._gather(dataset) for dataset in fresh}
        nested = {dataset for dataset, (_, writes) in drafts.items() if _may_be_nested(writes)}
        self.runs.load_ancestors(write.run for dataset in nested for write in drafts[dataset][1])
        for dataset, (mentions, writes) in drafts.items():
            if dataset in nested:
                writes = self._without_repeats(writes)
            self._histories[dataset] = History(dataset, mentions, writes, self._changes(mentions, writes))

    def _gather(self, dataset: Dataset) -> tuple[list[Mention], list[Write]]:
        """A run's outputs belong to whatever bore the name when the write is dated."""
        mentions: list[Mention] = []
        tenures: dict[object, list[Tenure]] = defaultdict(list)
        for key in sorted({tenure.key for tenure in dataset.names}):
            for each in self.facts.mentions[key]:
                wrote = each.run if each.role == Role.OUTPUT else None
                tenure = self.identity.tenure(key, write_time(self.runs[wrote]) if wrote else each.time)
                if tenure in dataset.names:
                    mentions.append(each)
                    tenures[wrote].append(tenure)
        readers = {each.run for each in mentions if each.role == Role.INPUT}
        groups = by_run(each for each in mentions if each.role == Role.OUTPUT)
        writes = [Write(self.runs[run], min(tenures[run]), group, run in readers) for run, group in groups.items()]
        return mentions, sorted(writes, key=lambda write: write.order)

    def _without_repeats(self, writes: list[Write]) -> list[Write]:
        """Applications and tasks repeat their children's outputs. Only the child wrote it."""
        repeaters = {
            run_id
            for write in writes
            if write.run.has(Flag.INPUTS) and write.change not in NO_VERSION
            for run_id in self.runs.ancestors(write.run)
        }
        return [write for write in writes if write.run.id not in repeaters]

    def _changes(self, mentions: list[Mention], writes: list[Write]) -> list[Change]:
        """Renames are the dataset's own, and are not repeated here."""
        found = {
            (write.time, write.change, write.run.id): Change(
                write.time, write.change, write.tenure, write.run, tuple(write.run.entries)
            )
            for write in writes
            if write.change in NO_VERSION and write.run.state == "COMPLETE"
        }
        for each in sorted((each for each in mentions if each.role == Role.SUBJECT), key=lambda each: each.entry):
            if lifecycle := each.facets.get(identity.LIFECYCLE):
                tenure = self.identity.tenure(each.name, each.time)
                change = Change(each.time, lifecycle.change, tenure, None, (each.entry,))
                found.setdefault((each.time, lifecycle.change, ""), change)
        return [found[key] for key in sorted(found) if key[1] != "RENAME"]


def _may_be_nested(writes: list[Write]) -> bool:
    """False for the usual dataset, with one job's runs side by side, which spares fetching every run's family."""
    if len({write.run.job for write in writes}) > 1:
        return True
    ids = {write.run.id for write in writes}
    parents = (write.run.facets.get(execution.PARENT) for write in writes)
    return any(parent and (parent.run_id in ids or parent.root_id in ids) for parent in parents)
