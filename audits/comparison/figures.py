"""Two figures, and the definitions of their metrics."""

from collections.abc import Iterator
from decimal import Decimal, localcontext

from msgspec.structs import replace

from audits.comparison.pairs import pair
from audits.comparison.stewardship import owners
from audits.comparison.values import Comparison, Told
from governance.chain.metric_values import FigureProfile, MetricProfile, MetricSource
from governance.provenance.amounts import amount_in_words


def figures(before: FigureProfile, after: FigureProfile) -> Iterator[Comparison]:
    def both(was: str, now: str) -> tuple[Told, Told]:
        return Told(value=was, basis=before.basis, entries=before.entries), Told(
            value=now, basis=after.basis, entries=after.entries
        )

    value = pair("value", *both(before.amount, after.amount))
    if before.unit == after.unit:
        value = (
            replace(value, kind="unchanged")
            if Decimal(before.value) == Decimal(after.value)
            else replace(value, note=_gap(before, after))
        )
    yield value
    yield pair("period", *both(before.period, after.period))
    yield pair("filters", *both(before.filters or "none", after.filters or "none"))


def _gap(before: FigureProfile, after: FigureProfile) -> str:
    with localcontext(prec=200):  # the default would round a long amount
        was = Decimal(before.value)
        gap = Decimal(after.value) - was
        share = f" ({gap / was:+,.1%})" if was > 0 else ""
        return f"{'Up' if gap > 0 else 'Down'} by {amount_in_words(abs(gap), after.unit)}{share}."


def metrics(before: MetricProfile, after: MetricProfile) -> Iterator[Comparison]:
    def told(side: MetricProfile, value: str) -> Told:
        definition = side.definition
        return Told(value=value, basis=definition.basis, entries=definition.entries)

    if before.name != after.name:
        yield pair("metric", told(before, before.name), told(after, after.name))
    sure = before.status == after.status == "in force"
    was, now = _parts(before), _parts(after)
    found = [pair("definition", told(before, was[key]), told(after, now[key]), item=key, sure=sure) for key in was]
    yield from [each for each in found if each.kind == "changed"] or [replace(found[0], item=None)]
    yield from owners(before.owners, after.owners)


def _parts(metric: MetricProfile) -> dict[str, str]:
    definition = metric.definition
    parts = {
        "formula": definition.formula,
        "in words": definition.definition,
        "unit": definition.unit,
        "datasets and columns": "; ".join(sorted(map(_source, definition.sources))),
    }
    return {key: value or "none" for key, value in parts.items()}


def _source(source: MetricSource) -> str:
    rows = f", rows by {', '.join(sorted(source.row_columns))}" * bool(source.row_columns)
    return f"{source.name} in {source.namespace} ({', '.join(sorted(source.columns)) or 'no column named'}{rows})"
