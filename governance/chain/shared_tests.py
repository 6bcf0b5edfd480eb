"""Tests that read several datasets, which dbt's events may pin on the wrong one."""

from collections.abc import Iterable
from typing import NamedTuple

from governance.chain.datasets import EVER, Dataset
from governance.chain.history import Archive, History
from governance.chain.inspections import Inspection
from governance.chain.versions import Reader
from governance.lineage.facets import dbt
from governance.lineage.facets.quality import Assertion
from governance.provenance.claims import Claims


class SharedTest(NamedTuple):
    name: str
    is_own: bool
    others: list[Dataset]
    """Where an own test may have been pinned."""
    entries: tuple[int, ...]


def shared_tests_of(archive: Archive, dataset: Dataset) -> list[SharedTest]:
    at, found = archive.cut.at, []
    if claim := Claims(archive.history(dataset).mentions, dbt.SHARED_TESTS).latest(EVER):
        for test in claim.value:
            archive.identity.load(name.key for name in test.reads)
            known = [name.key for name in test.reads if name.key in archive.facts.names]
            is_own = test.home in dataset.names.values()
            others = [other for key in known if is_own and (other := archive.locate(key, at)) is not dataset]
            found.append(SharedTest(test.name, is_own, others, claim.entries))
    return found


def reassigned(
    history: History, inspected: dict[Dataset, list[Inspection]], tests: list[SharedTest]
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
                found.append(only(each, moved, cited)._replace(version=version, measurements=[], unknown_version=None))
    return found
