"""What each chart shows. They take a page's rows, newest first."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal, InvalidOperation

from audits.exploring.runs import RunItem
from audits.pages.explore.charts import Bar, Chart, bar_chart, timeline
from audits.pages.explore.filters import lasting
from governance.chain.values import CheckResult, QualityHistory, Snapshot
from governance.text import counted

_RESULTS = {"fail": "Failed", "error": "Could not run", "warn": "Warned", "skip": "Skipped", "pass": "Passed"}
_ENDINGS = {"pass": "Completed", "fail": "Failed or aborted"}
_WRITERS = {"plain": "Writer known, or compaction", "skip": "The same, but expired", "fail": "Unexplained"}
_OPERATIONS = ("append", "overwrite", "delete", "replace")
_LARGEST_EXPONENT = 100


def checks_chart(quality: QualityHistory) -> Chart | None:
    """By version; where no version was checked, by the time of the check."""
    groups, noun = [(e.time, [check for check in e.checks if check.stands]) for e in quality.versions], "version"
    if not any(checks for _, checks in groups):
        by_time: dict[datetime, list[CheckResult]] = defaultdict(list)
        for each in quality.checks:
            by_time[each.time].append(each)
        groups, noun = list(by_time.items()), "inspection"
    bars = []
    for time, checks in reversed(groups):
        counts = Counter(each.result for each in checks)
        words = ", ".join(f"{counts[each]} {label.lower()}" for each, label in _RESULTS.items() if counts[each])
        bars.append(Bar(time, [(each, counts[each]) for each in _RESULTS if counts[each]], words))
    failed = sum(any(each.result == "fail" for each in checks) for _, checks in groups)
    unchecked = sum(not checks for _, checks in groups)
    summary = f"Of {counted(len(groups), noun)} shown, {failed:,} failed a check and {unchecked:,} had none."
    return bar_chart(summary, bars, ("", counted(max((len(each) for _, each in groups), default=0), "check")), _RESULTS)


def values_chart(label: str, values: Sequence[tuple[datetime, str | None]]) -> Chart | None:
    numbers = [(time, _number(text)) for time, text in reversed(values)]
    if not (known := [each for _, each in numbers if each is not None]):
        return None
    bars = [Bar(time, [] if each is None else [("plain", float(each))], f"{each or 0:,}") for time, each in numbers]
    summary = f"{label}: latest {known[-1]:,}, lowest {min(known):,}, highest {max(known):,}, of those shown."
    return bar_chart(summary, bars, (_for_axis(min(known)), _for_axis(max(known))), {})


def durations_chart(runs: Sequence[RunItem]) -> Chart | None:
    timed = [(each, each.seconds) for each in reversed(runs) if each.seconds is not None]
    if len(timed) < 2:
        return None
    bars = [
        Bar(run.start, [("pass" if run.state == "COMPLETE" else "fail", took)], lasting(took)) for run, took in timed
    ]
    least, most = min(took for _, took in timed), max(took for _, took in timed)
    failed = sum(each.state in ("FAIL", "ABORT") for each in runs)
    took = " to ".join(dict.fromkeys(map(lasting, (least, most))))
    summary = f"Of {counted(len(runs), 'run')} shown, {failed:,} failed or aborted. Those of known length took {took}."
    return bar_chart(summary, bars, ("", lasting(most)), _ENDINGS)


def snapshots_chart(snapshots: Sequence[Snapshot]) -> Chart | None:
    points = [
        (
            each.time,
            each.operation if each.operation in _OPERATIONS else "other",
            "fail" if each.is_unexplained else "skip" if each.expired else "plain",
            f"snapshot {each.snapshot_id}",
        )
        for each in snapshots
        if each.time
    ]
    unexplained = sum(each.is_unexplained for each in snapshots)
    return timeline(f"Of {counted(len(snapshots), 'snapshot')} shown, {unexplained:,} unexplained.", points, _WRITERS)


def _number(text: str | None) -> Decimal | None:
    try:
        number = Decimal(text or "")
    except InvalidOperation:
        return None
    return number if number.is_finite() and abs(number.adjusted()) < _LARGEST_EXPONENT else None


def _for_axis(number: Decimal) -> str:
    return text if len(text := f"{number:,}") <= 13 else f"{number:.4g}"
