"""One dataset's checks and measurements over time, version by version."""

from collections import defaultdict

import msgspec

from governance.chain.checks import inspections_by_dataset, judged, measured
from governance.chain.datasets import Dataset
from governance.chain.history import Archive
from governance.chain.inspections import Inspection
from governance.chain.profiles import version_shown
from governance.chain.values import CheckResult, MetricValue, QualityHistory, VersionQuality
from governance.chain.versions import Write
from governance.instants import moment_of
from governance.lineage.facets import versions


def quality_history(archive: Archive, dataset: Dataset, *, limit: int, offset: int = 0) -> QualityHistory:
    """The newest `limit` versions at the cut. Of the results on none: those that stand, and the newest `limit` more."""
    at = archive.cut.at
    writes = [each for each in archive.history(dataset).timeline.versions if each.time <= at]
    on_version: dict[Write, list[Inspection]] = defaultdict(list)
    loose: dict[str | None, list[Inspection]] = defaultdict(list)
    for each in inspections_by_dataset(archive, [dataset])[dataset]:
        if each.version and each.version.is_version:
            on_version[each.version].append(each)
        elif each.time <= at:
            loose[each.version.snapshot_id if each.version else each.unknown_version].append(each)
    checks = sorted((each for group in loose.values() for each in _checks(group)), key=_newest_first)
    values = sorted((each for group in loose.values() for each in _values(group)), key=_newest_first)
    times = sorted({each.time for group in (checks, values) for each in group}, reverse=True)
    recent = set(times[:limit])
    kept_checks = tuple(each for each in checks if each.stands or each.time in recent)
    kept_values = tuple(each for each in values if each.stands or each.time in recent)
    return QualityHistory(
        versions=tuple(_version(each, on_version[each]) for each in writes[::-1][offset : offset + limit]),
        checks=kept_checks,
        measurements=kept_values,
        truncated=len(writes) > offset + limit or len(kept_checks) < len(checks) or len(kept_values) < len(values),
    )


def _version(write: Write, inspections: list[Inspection]) -> VersionQuality:
    return VersionQuality(
        **msgspec.structs.asdict(version_shown(write)),
        label=write.facets.get(versions.VERSION),
        snapshot_id=write.snapshot_id,
        checks=tuple(sorted(_checks(inspections), key=_newest_first)),
        measurements=tuple(sorted(_values(inspections), key=_newest_first)),
    )


def _checks(inspections: list[Inspection]) -> list[CheckResult]:
    return [
        CheckResult(
            name=each.name,
            column=each.column or None,
            result=each.result,
            expected=each.expected or None,
            actual=each.actual or None,
            time=moment_of(look.time),
            run_id=look.run.id if look.run else None,
            basis=look.basis,
            stands=stands,
            unknown_version=look.unknown_version,
            entries=look.entries,
        )
        for look, each, stands in judged(inspections)
    ]


def _values(inspections: list[Inspection]) -> list[MetricValue]:
    standing = {(id(look), each) for look, each in measured(inspections)}
    return [
        MetricValue(
            name=each.name,
            column=each.column or None,
            value=each.value,
            time=moment_of(look.time),
            run_id=look.run.id if look.run else None,
            basis=look.basis,
            stands=(id(look), each) in standing,
            unknown_version=look.unknown_version,
            entries=look.entries,
        )
        for look in inspections
        for each in look.measurements
    ]


def _newest_first(each: CheckResult | MetricValue) -> tuple[float, str, str, bool]:
    return -each.time.timestamp(), each.name, each.column or "", not each.stands
