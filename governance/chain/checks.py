"""Which checks and measurements belong to the versions in a chain, and which of them stand."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from governance.chain.datasets import Dataset
from governance.chain.graph import Graph, Read
from governance.chain.history import Archive, History
from governance.chain.inspections import Inspection, inspections_of, inspects
from governance.chain.shared_tests import reassigned, shared_tests_of
from governance.chain.versions import Write
from governance.instants import Instant
from governance.lineage.facets.quality import Assertion, Measurement

CONCLUSIVE = frozenset({"pass", "fail", "warn"})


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
    measured: list[tuple[Dataset, Write | None, Inspection, Measurement]]


def quality_of(archive: Archive, graph: Graph, until: Instant | None = None) -> Quality:
    reads: dict[Dataset, list[Read]] = defaultdict(list)
    for read in graph.reads:
        reads[read.dataset].append(read)
    found = Quality([], [])
    for dataset, inspections in inspections_by_dataset(archive, graph.datasets).items():
        history = archive.history(dataset)
        placed = [each for each in inspections if not (each.unknown_version and history.timeline.versions)]
        placed = [each for each in placed if until is None or each.time <= until]
        _place(history, placed, reads[dataset], found)
    return found


def inspections_by_dataset(archive: Archive, datasets: Collection[Dataset]) -> dict[Dataset, list[Inspection]]:
    """Oldest first."""
    shared = {dataset: shared_tests_of(archive, dataset) for dataset in datasets}
    others = [other for tests in shared.values() for test in tests for other in test.others]
    archive.load(others)
    histories = [archive.history(dataset) for dataset in dict.fromkeys([*datasets, *others])]
    with_runs = [each for history in histories for each in history.mentions if each.run]
    tested = archive.facts.runs_with_tests(each.run.run_id for each in with_runs if each.run)
    archive.runs.load([*tested, *(each.run.run_id for each in with_runs if each.run and inspects(each))])
    archive.runs.load_datasets(run for run_id in tested for run in archive.runs.with_id(run_id))
    inspected = {history.dataset: list(inspections_of(archive, history, tested)) for history in histories}
    return {
        dataset: sorted(
            reassigned(archive.history(dataset), inspected, tests) if tests else inspected[dataset],
            key=lambda each: each.order,
        )
        for dataset, tests in shared.items()
    }


def judged(
    inspections: list[Inspection], near: set[Instant] | None = None
) -> Iterator[tuple[Inspection, Assertion, bool]]:
    """Each result, and whether it stands: as its check's latest, or else as the nearest to one of those times."""
    for looks, telling in _by_check(inspections).values():
        chosen = _nearest(telling, near) if near else telling[-1:]
        # Nearer to the read than the chosen result lie only checks that didn't run. The log shows them.
        shown = {id(look): look for look in (*chosen, *(_nearest(looks, near) if near else looks))}
        for look in sorted(shown.values(), key=lambda each: each[0].order):
            stands = any(look is each for each in chosen)
            yield from ((look[0], each, stands) for each in look[1])


def measured(inspections: list[Inspection], near: Instant | None = None) -> list[tuple[Inspection, Measurement]]:
    """Of each metric, the latest value, or the nearest to that time. A person's stands beside a producer's."""
    ordered = inspections if near is None else sorted(inspections, key=lambda each: -abs(each.time - near))
    best = {(each.column, each.name, look.basis): (look, each) for look in ordered for each in look.measurements}
    return list(best.values())


def _place(history: History, inspections: list[Inspection], reads: list[Read], found: Quality) -> None:
    on_version: dict[Write | None, list[Inspection]] = defaultdict(list)
    for each in inspections:
        on_version[each.version].append(each)
    moments: dict[tuple[Write | None, bool], set[Instant]] = defaultdict(set)
    for read in reads:
        for node in read.nodes:
            moments[node.write, node.is_view or node.write is None].add(read.reader.start)
    for (version, by_nearness), times in moments.items():
        own = inspections if version is not None and by_nearness else on_version[version]
        results = judged(own, times if by_nearness else None)
        found.results.extend(Result(history.dataset, version, *each, by_nearness) for each in results)
        values = measured(own, max(times) if by_nearness else None)
        found.measured.extend((history.dataset, version, *each) for each in values)


_Look = tuple[Inspection, list[Assertion]]
"""One inspection's results for one check. Checks with no names of their own can share one."""


def _by_check(inspections: list[Inspection]) -> dict[tuple[str, str, str], tuple[list[_Look], list[_Look]]]:
    """For each check, all of its looks, and those that may stand: the conclusive ones, if it has any.

    A person's result is kept apart from a producer's of the same name, so that neither replaces the other.
    """
    checks: dict[tuple[str, str, str], list[_Look]] = defaultdict(list)
    for inspection in inspections:
        for assertion in inspection.assertions:
            looks = checks[assertion.name, assertion.column, inspection.basis]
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
