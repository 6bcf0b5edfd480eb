"""Summarising a dataset's earlier writes once there are too many to list."""

from collections import defaultdict
from collections.abc import Set

from msgspec.structs import replace

from audits.evidence.chain import Chain, Version
from audits.evidence.conclusions import Summary
from governance.provenance.values import Named

LISTED_EARLIER_WRITES = 100


def abridge(chain: Chain, exceptions: Set[str]) -> tuple[Chain, tuple[Summary, ...]]:
    """Keep each dataset's newest version, the 100 before it, and the versions in `exceptions`."""
    by_dataset: dict[str, list[Version]] = defaultdict(list)
    for version in chain.versions:
        by_dataset[version.dataset].append(version)
    groups: dict[tuple[str, Named | None], list[Version]] = defaultdict(list)
    for versions in by_dataset.values():
        for version in versions[: -LISTED_EARLIER_WRITES - 1]:
            if version.id not in exceptions and version.id != chain.subject.version:
                groups[version.dataset, version.job].append(version)
    if not groups:
        return chain, ()
    gone = {version.id for group in groups.values() for version in group}
    kept = tuple(each for each in chain.versions if each.id not in gone)
    writers = {(each.run_id, each.job) for each in kept}
    behind: dict[str | None, set[int]] = defaultdict(set)
    for each in (*chain.checks, *chain.check_log):
        behind[each.version].update(each.entries)
    for read in chain.reads:
        behind[read.into_version].update(read.entries)
    summaries = tuple(
        Summary(
            dataset=dataset,
            job=job,
            count=len(group),
            first=group[0].time,
            last=group[-1].time,
            entries=tuple(sorted({entry for each in group for entry in (*each.entries, *behind[each.id])})),
        )
        for (dataset, job), group in groups.items()
    )
    shorter = replace(
        chain,
        versions=kept,
        runs=tuple(each for each in chain.runs if (each.run_id, each.job) in writers),
        reads=tuple(each for each in chain.reads if each.into_version not in gone),
        checks=tuple(each for each in chain.checks if each.version not in gone),
        check_log=tuple(each for each in chain.check_log if each.version not in gone),
        measurements=tuple(each for each in chain.measurements if each.version not in gone),
    )
    return shorter, summaries
