"""Which checks and measurements belong to the versions in a chain, and which of them stand."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from governance.chain.datasets import EVER, Dataset
from governance.chain.graph import Graph, Read
from governance.chain.history import Archive, History
from governance.chain.versions import Reader, Write
from governance.chain.wiring import Feed
from governance.instants import Instant
from governance.lineage.facets import dbt, quality
from governance.lineage.facets.quality import Assertion, Measurement
from governance.lineage.facts import by_run
from governance.lineage.runs import Run
from governance.lineage.statements import Mention, Role, merged
from governance.provenance.claims import Claims

CONCLUSIVE = frozenset({"pass", "fail", "warn"})


class Inspection(NamedTuple):
    """One look at a dataset, by a run or a dataset event."""

    time: Instant
    run: Run | None
    version: Write | None
    assertions: list[Assertion]
    measurements: list[Measurement]
    entries: tuple[int, ...]
    plausible: bool

    @property
    def order(self) -> tuple[bool, Instant, str, tuple[str, ...], list[Assertion], list[Measurement]]:
        run = self.run
        return (
            self.plausible,
            self.time,
            run.id if run else "",
            run.job if run else (),
            self.assertions,
            self.measurements,
        )


class Result(NamedTuple):
    dataset: Dataset
    version: Write | None
    inspection: Inspection
    assertion: Assertion
    stands: bool
    by_nearness: bool
    """It is on a view, or a dataset with no version, and was chosen as the nearest in time to a read."""


class Quality(NamedTuple):
    results: list[Result]
    measured: list[tuple[Dataset, Write | None, Inspection]]


def quality_of(archive: Archive, graph: Graph) -> Quality:
    shared = {dataset: _shared_tests(archive, dataset) for dataset in graph.datasets}
    others = [other for tests in shared.values() for test in tests for other in test.others]
    archive.load(others)
    histories = [archive.history(dataset) for dataset in dict.fromkeys([*graph.datasets, *others])]
    with_runs = [each for history in histories for each in history.mentions if each.run]
    tested = archive.facts.runs_with_tests(each.run.run_id for each in with_runs if each.run)
    archive.runs.load([*tested, *(each.run.run_id for each in with_runs if each.run and _inspects(each))])
    archive.runs.load_datasets(run for run_id in tested for run in archive.runs.with_id(run_id))
    reads: dict[Dataset, list[Read]] = defaultdict(list)
    for read in graph.reads:
        reads[read.dataset].append(read)
    found = Quality([], [])
    inspected = {history.dataset: list(_inspections(archive, history, tested)) for history in histories}
    for dataset, tests in shared.items():
        history = archive.history(dataset)
        inspections = _reassigned(history, inspected, tests) if tests else inspected[dataset]
        _place(history, sorted(inspections, key=lambda each: each.order), reads[dataset], found)
    return found


class _SharedTest(NamedTuple):
    name: str
    is_own: bool
    others: list[Dataset]
    """Where an own test may have been pinned."""
    entries: tuple[int, ...]


def _shared_tests(archive: Archive, dataset: Dataset) -> list[_SharedTest]:
    at, found = archive.cut.at, []
    if claim := Claims(archive.history(dataset).mentions, dbt.SHARED_TESTS).latest(EVER):
        for test in claim.value:
            archive.identity.load(name.key for name in test.reads)
            known = [name.key for name in test.reads if name.key in archive.facts.names]
            is_own = test.home in dataset.names.values()
            others = [other for key in known if is_own and (other := archive.locate(key, at)) is not dataset]
            found.append(_SharedTest(test.name, is_own, others, claim.entries))
    return found


def _reassigned(
    history: History, inspected: dict[Dataset, list[Inspection]], tests: list[_SharedTest]
) -> list[Inspection]:
    """A manifest's word on which dataset a test is about overrides an event's."""

    def only(inspection: Inspection, assertions: list[Assertion], cited: Iterable[int]) -> Inspection:
        return inspection._replace(assertions=assertions, entries=tuple(sorted({*inspection.entries, *cited})))

    foreign = {test.name for test in tests if not test.is_own}
    cited = [entry for test in tests for entry in test.entries]
    found = [
        only(each, [a for a in each.assertions if a.name not in foreign], cited) for each in inspected[history.dataset]
    ]
    for test in tests:
        for each in (each for other in test.others for each in inspected[other]):
            if each.run and (moved := [assertion for assertion in each.assertions if assertion.name == test.name]):
                version = history.timeline.inferred_for(Reader.of(each.run))
                found.append(only(each, moved, cited)._replace(version=version, measurements=[]))
    return found


def _inspects(mention: Mention) -> bool:
    return quality.ASSERTIONS in mention.facets or quality.MEASUREMENTS in mention.facets


def _inspections(archive: Archive, history: History, tested: set[str]) -> Iterator[Inspection]:
    def inspection(mentions: list[Mention], run: Run | None, version: Write | None, role: Role) -> Inspection:
        facets, telling = merged(mentions), [each for each in mentions if _inspects(each)]
        assertions = facets.get(quality.ASSERTIONS) or []
        times, entries = [each.time for each in telling], {each.entry for each in telling}
        if run and run.id in tested and _tested_role(archive, run) == role:
            named = {each.name for each in assertions}
            assertions = assertions + [each for each in run.facets.get(quality.TESTS) or () if each.name not in named]
            times.append(run.until)
        time = max(times, default=mentions[0].time)
        entries.update(run.entries if run else ())
        measurements, plausible = (
            facets.get(quality.MEASUREMENTS) or [],
            any(each.rank[0] for each in telling or mentions),
        )
        return Inspection(time, run, version, assertions, measurements, tuple(sorted(entries)), plausible)

    timeline = history.timeline
    for said, write in (*((each, each) for each in history.writes), *history.repeats.items()):
        if write.is_version and (said.run.id in tested or any(map(_inspects, said.mentions))):
            yield inspection(said.mentions, said.run, write, Role.OUTPUT)
    for key, mentions in by_run(each for each in history.mentions if each.role == Role.INPUT).items():
        if key.run_id in tested or any(map(_inspects, mentions)):
            reader, label = Reader.of(archive.runs[key]), Feed(mentions[0].name, mentions).declared_version
            named = timeline.labelled(label, reader) if label else None
            version = named or timeline.inferred_for(reader)
            # It names a version that we never saw, and the one that we would infer goes by another name.
            if not (label and version and version.labels and not named):
                yield inspection(mentions, reader.run, version, Role.INPUT)
    for each in {each.rank: each for each in history.mentions if each.run is None and _inspects(each)}.values():
        yield inspection([each], None, timeline.newest(each.time), Role.SUBJECT)


def _tested_role(archive: Archive, run: Run) -> Role | None:
    """The `test` facet names no dataset. It is about the run's only output, or else its only input."""
    outputs = {
        each.name
        for each in archive.runs.mentions(run, Role.OUTPUT)
        if not ((model := each.facets.get(dbt.MODEL)) and model.materialized == "test")
    }
    inputs = archive.runs.mentions(run, Role.INPUT)
    named = {each.name for mention in inputs for each in mention.facets.get(quality.ASSERTIONS) or ()}
    if all(each.name in named for each in run.facets.get(quality.TESTS) or ()):
        return None
    if outputs:
        return Role.OUTPUT if len(outputs) == 1 else None
    return Role.INPUT if len({each.name for each in inputs}) == 1 else None


def _place(history: History, inspections: list[Inspection], reads: list[Read], found: Quality) -> None:
    on_version: dict[Write | None, list[Inspection]] = defaultdict(list)
    for each in inspections:
        on_version[each.version].append(each)
    moments: dict[tuple[Write | None, bool], set[Instant]] = defaultdict(set)
    for read in reads:
        for node in read.nodes:
            moments[node.write, node.is_view or node.write is None].add(read.reader.start)
    every_check = _by_check(inspections)
    for (version, by_nearness), times in moments.items():
        on_view = version is not None and by_nearness
        for looks, telling in (every_check if on_view else _by_check(on_version[version])).values():
            chosen = _nearest(telling, times) if by_nearness else telling[-1:]
            # Nearer to the read than the chosen result lie only checks that didn't run. The log shows them.
            shown = {id(look): look for look in (*chosen, *(_nearest(looks, times) if by_nearness else looks))}
            for look in sorted(shown.values(), key=lambda each: each[0].order):
                stands = any(look is each for each in chosen)
                found.results.extend(
                    Result(history.dataset, version, look[0], each, stands, by_nearness) for each in look[1]
                )
        if measured := [each for each in (inspections if on_view else on_version[version]) if each.measurements]:
            last = max(times)
            best = min(measured, key=lambda each: abs(each.time - last)) if by_nearness else measured[-1]
            found.measured.append((history.dataset, version, best))


_Look = tuple[Inspection, list[Assertion]]
"""One inspection's results for one check. Checks with no names of their own can share one."""


def _by_check(inspections: list[Inspection]) -> dict[tuple[str, str], tuple[list[_Look], list[_Look]]]:
    """For each check, all of its looks, and those that may stand: the conclusive ones, if it has any."""
    checks: dict[tuple[str, str], list[_Look]] = defaultdict(list)
    for inspection in inspections:
        for assertion in inspection.assertions:
            looks = checks[assertion.name, assertion.column]
            if not looks or looks[-1][0] is not inspection:
                looks.append((inspection, []))
            looks[-1][1].append(assertion)
    return {
        key: (looks, [look for look in looks if any(each.result in CONCLUSIVE for each in look[1])] or looks)
        for key, looks in checks.items()
    }


def _nearest(looks: list[_Look], times: set[Instant]) -> list[_Look]:
    """The look nearest to each time; of two that are equally near, the later."""

    def key(look: _Look) -> tuple[bool, Instant]:
        return look[0].plausible, look[0].time

    found = []
    for time in sorted(times):
        after = min(bisect_right(looks, (True, time), key=key), len(looks) - 1)
        last_at_that_time = bisect_right(looks, key(looks[after]), key=key) - 1
        pair = looks[last_at_that_time], looks[max(after - 1, 0)]
        found.append(min(pair, key=lambda look: (not look[0].plausible, abs(look[0].time - time))))
    return found
