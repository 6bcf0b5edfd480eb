"""The section on a figure's steps and on the notes that reconciliations left, and its lines on page one."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from reportlab.platypus import Flowable

from audits.evidence.conclusions import Evidence
from audits.evidence.lookup import when
from audits.render.pdf.sheet import Cell, Sheet, entries, short
from audits.render.pdf.text import ALERT, CELL, NOTE, STRONG, Line
from audits.render.pdf.waterfall import waterfall
from governance.reconciling.values import Comparison, Reconciliation, Value
from governance.reconciling.wording import plain, provenance, signed, verdict

_COLUMNS = {"Step": 29, "Basis": 9, "Value": 17, "Difference": 16.5, "Unexplained": 16.5, "Result": 12}
_REASON = CELL._replace(indent=9)
_RIGHT = ("Value", "Difference", "Unexplained", "Result")


def summary(evidence: Evidence) -> str:
    """Of a figure."""
    if found := evidence.reconciliation:
        return " ".join(verdict(found))
    figure = evidence.subject.figure
    pins = (each for each in figure.pins if each.status == "pinned") if figure else ()
    pinned = {(each.dataset, each.version.snapshot_id) for each in pins if each.version}
    snapshots = (each.snapshot for each in evidence.versions if (each.dataset, each.snapshot_id) in pinned)
    is_gone = any(each.expired or each.dropped for each in snapshots if each)
    gone = " It can't be computed again, because a pinned snapshot can no longer be read."
    return "No reconciliation of this figure is recorded." + gone * is_gone


def reconciliation_section(sheet: Sheet) -> Iterator[Flowable]:
    is_figure, found = sheet.evidence.subject.figure is not None, sheet.evidence.reconciliation
    yield sheet.paragraph(
        summary(sheet.evidence) if is_figure else "Only a pinned figure is reconciled, in a report of its own."
    )
    for series in found.series if found else ():
        yield from sheet.subheading(f"The steps, in {series[0].unit}" if series[0].unit else "The steps")
        yield from sheet.table(_COLUMNS, _rows(sheet, series), right=_RIGHT)
        yield from waterfall(sheet, series)
    yield from _notes(sheet)
    if found:
        yield from _workings(sheet, found)


def _rows(sheet: Sheet, series: Sequence[Comparison]) -> Iterator[list[Cell]]:
    for step in series:
        look, has_tolerance = ALERT if step.status == "unexplained" else CELL, Decimal(step.tolerance) != 0
        where = sheet.name(step.dataset) if step.dataset else short(step.dataset_name)
        yield [
            [Line(f"{step.number}  {step.label}", STRONG), Line(where, NOTE)],
            _basis(step.value),
            Line(plain(step.value.amount), STRONG),
            step.difference and [signed(step.difference), Line(f"from step {step.compared_with}", NOTE)],
            step.unexplained
            and [
                Line(signed(step.unexplained), look),
                Line(f"tolerance {plain(step.tolerance)}" * has_tolerance, NOTE),
            ],
            Line(step.status.capitalize(), look),
        ]
        for each in step.reasons:
            yield [
                Line(f"Reason: {each.label}", _REASON),
                _basis(each.value),
                None,
                signed(each.value.amount),
                None,
                None,
            ]


def _basis(value: Value) -> Cell:
    return [value.basis, Line("changed" * bool(value.changed), ALERT)]


def _notes(sheet: Sheet) -> Iterator[Flowable]:
    rows: list[list[Cell]] = [
        [
            sheet.name(dataset.id),
            [
                *each.text.splitlines(),
                Line(f"{short(each.by)}, {when(each.recorded)}, reconciling {each.figure}", NOTE),
            ],
            Line(entries(each.entries), NOTE),
        ]
        for dataset in sheet.datasets
        for each in dataset.conclusions
    ]
    if rows:
        yield from sheet.subheading("What people concluded")
        yield from sheet.table({"Dataset": 24, "Note, as declared": 67, "Entries": 9}, rows)


def _workings(sheet: Sheet, found: Reconciliation) -> Iterator[Flowable]:
    yield from sheet.subheading("How each value is known")
    times = f"{found.revisions:,} times, last" if found.revisions > 1 else "once,"
    why = f" The reason given: {found.reason}" * bool(found.reason)
    yield sheet.paragraph(
        "An observed value is one that Custody computed, and a declared one is a person's word. A person chose the "
        f"steps, their SQL and their tolerances. They were recorded {times} by "
        f"{short(found.by)} at {when(found.recorded)}.{why}"
    )
    rows: Iterator[list[Cell]] = (
        [
            [
                Line(f"{step.number}  {label}", STRONG) if value is step.value else f"Reason: {label}",
                plain(value.amount, step.unit),
            ],
            [*value.sql.expandtabs(4).splitlines(), *(Line(each, NOTE) for each in provenance(value))],
            Line(entries(value.entries), NOTE),
        ]
        for step, label, value in found.values
    )
    yield from sheet.table({"Step or reason": 24, "SQL and source": 67, "Entries": 9}, rows)
