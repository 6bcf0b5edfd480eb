"""A metric's columns and its definition."""

from collections.abc import Iterator

from audits.evidence.chain import Chain
from audits.evidence.lookup import Lookup, when
from audits.findings.phrases import quoted
from audits.findings.registry import Gap, rule


@rule(
    "column-gap",
    "medium",
    "A column of the metric can't be fully traced to a source",
    advice="Have the job at that step send column lineage or its SQL, or correct the columns that the metric names.",
    applies=lambda chain: chain.subject.metric,
)
def column_gap(chain: Chain) -> Iterator[Gap]:
    if (metric := chain.subject.metric) is None:
        return
    lookup, cited = Lookup(chain), metric.definition.entries
    partly = {each.target for each in chain.column_hops}
    for each in chain.subject_columns:
        if each.missing:
            yield Gap(each.dataset, f"The definition names {quoted(each.column)}, which its schema lacks.", cited)
        for gap in () if each.missing else each.gaps:
            is_own = (gap.dataset, gap.column) == (each.dataset, each.column)
            behind = f", behind the metric's {quoted(each.column)}," * (not is_own)
            extent = "can be traced further only in part" if gap in partly else "can't be traced further"
            detail = f"The column {quoted(gap.column)}{behind} {extent}."
            yield Gap(gap.dataset, detail, (*cited, *lookup.datasets[gap.dataset].entries))
    for source in metric.definition.sources:
        if not (source.columns or source.row_columns):
            yield Gap(None, f"The definition names no column of {quoted(source.name)}.", cited)
    for part in metric.definition.untraced:
        yield Gap(None, f"The manifest doesn't tell the columns of {quoted(part)}.", cited)


def _unwatched(chain: Chain) -> str | None:
    metric, watched = chain.subject.metric, chain.subject.watched
    if metric is None:
        return None
    if watched is None:
        return "No period was asked about. --since gives one."
    if metric.history[0].since > watched.start:
        return "No definition is on record from as early as the period's start."
    if chain.subject.unwatched:
        return "A schema is not on record from as early as the period's start."
    return "Not all of the metric's columns could be followed." if any(column_gap(chain)) else None


@rule(
    "schema-drift",
    "medium",
    "The metric's columns or its definition changed in the period",
    advice="Confirm that the rows from before and after the change mean the same, and say so where it is published.",
    applies=lambda chain: chain.subject.metric,
    doubt=_unwatched,
)
def schema_drift(chain: Chain) -> Iterator[Gap]:
    metric, watched = chain.subject.metric, chain.subject.watched
    for drift in chain.subject.drifts:
        change = (
            "dropped or renamed" if drift.now is None else f"retyped from {quoted(drift.was)} to {quoted(drift.now)}"
        )
        yield Gap(
            drift.dataset, f"The column {quoted(drift.column)} was {change} by {when(drift.time)}.", drift.entries
        )
    for each in metric.history if metric else ():
        if each.changes and watched and watched.start < each.since <= watched.end:
            yield Gap(None, f"The definition changed at {when(each.since)}: {', '.join(each.changes)}.", each.entries)
