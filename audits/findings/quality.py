"""Checks on the versions that were used."""

from collections.abc import Iterator

from audits.evidence.chain import Chain, Version
from audits.evidence.lookup import when
from audits.findings.phrases import quoted
from audits.findings.registry import Gap, rule


def checkable(chain: Chain) -> list[Version]:
    """No check could come between the commits of one run, and a compaction changes no row."""
    writers = {each.id: (each.run_id, each.job) for each in chain.versions if each.snapshot and each.run_id}
    passing = {
        each
        for read in chain.reads
        for each in read.versions
        if read.match == "previous" and each in writers and writers[each] == writers.get(read.into_version or "")
    }
    return [
        each
        for each in chain.versions
        if each.id not in passing and not (each.snapshot and each.snapshot.operation == "replace")
    ]


def checked_versions(chain: Chain) -> set[str]:
    """A check that was skipped, or that broke, says nothing about the data."""
    return {each.version for each in chain.checks if each.version and each.result in ("pass", "fail", "warn")}


@rule(
    "failed-check",
    "high",
    "A quality check did not pass",
    advice="Find out whether the rows at fault change the result, and correct the data or the check.",
    applies=lambda chain: any(each.result in ("pass", "fail", "warn") for each in chain.checks),
)
def failed_check(chain: Chain) -> Iterator[Gap]:
    for check in chain.checks:
        if check.result in ("fail", "warn"):
            column = f" on the column {quoted(check.column)}" if check.column else ""
            verb = "failed" if check.result == "fail" else "warned"
            values = ", ".join(
                f"{label} {value}" for label, value in (("expected", check.expected), ("found", check.actual)) if value
            )
            detail = f"{quoted(check.name)}{column} {verb} at {when(check.time)}{f' ({values})' * bool(values)}."
            versions = (check.version,) if check.version else ()
            yield Gap(check.dataset, detail, check.entries, versions, "low" if check.result == "warn" else None)


@rule(
    "no-check",
    "low",
    "No quality check ran on a version",
    advice="Test the dataset after each write, and send the results as dataQualityAssertions.",
    applies=lambda chain: chain.versions,
)
def no_check(chain: Chain) -> Iterator[Gap]:
    checked = checked_versions(chain)
    return (
        Gap(each.dataset, f"The version of {when(each.time)}.", each.entries)
        for each in checkable(chain)
        if each.id not in checked
    )
