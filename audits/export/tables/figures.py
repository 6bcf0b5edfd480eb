"""A metric's definitions, and a figure's pins, corrections and reconciliation."""

from audits.export.tables.table import Row, Rows, Source, Table, cited, listed, number, yes
from governance.reconciling.values import Value
from governance.reconciling.wording import provenance


def _reconciliation(source: Source) -> Rows:
    def workings(value: Value) -> Row:
        return value.basis, value.sql, "\n".join(provenance(value)), cited(value.entries)

    found = source.evidence.reconciliation
    for step in found.steps if found else ():
        where = source.name(step.dataset) or step.dataset_name
        amounts = map(number, (step.difference, None, step.unexplained, step.tolerance))
        what = step.number, step.label, where, number(step.value.amount), step.unit, step.compared_with
        yield *what, *amounts, step.status, *workings(step.value)
        for each in step.reasons:
            reason = step.number, f"Reason: {each.label}", None, None, step.unit, None
            yield *reason, None, number(each.value.amount), None, None, None, *workings(each.value)


def _conclusions(source: Source) -> Rows:
    for dataset in source.evidence.datasets:
        for each in dataset.conclusions:
            yield source.name(dataset.id), each.figure, each.text, each.by, each.recorded, cited(each.entries)


def _definitions(source: Source) -> Rows:
    metric = source.evidence.subject.metric
    for each in metric.every_definition if metric else ():
        sources = "\n".join(f"{part.name}: {part.phrase}" for part in each.sources)
        is_used = metric is not None and each == metric.definition
        what = each.since, yes(is_used), each.definition, each.formula, each.unit, sources, listed(each.untraced)
        yield *what, each.change_phrase, each.reason, each.by, each.recorded, each.basis, cited(each.entries)


def _pins(source: Source) -> Rows:
    figure = source.evidence.subject.figure
    for pin in figure.pins if figure else ():
        version = pin.version
        which = (version.snapshot_id, version.run_id, version.time) if version else (None, None, None)
        entries = cited(version.entries if version else ())
        yield source.name(pin.dataset), pin.status, *which, pin.basis, pin.phrase, entries


def _corrections(source: Source) -> Rows:
    figure = source.evidence.subject.figure
    for each in figure.history if figure else ():
        what = each.recorded, number(each.value), each.unit, listed(each.changes)
        yield *what, each.by, each.reason, cited(each.entries)


RECONCILIATION = Table(
    "Reconciliation",
    "The steps from the source to the published value, and what explains each difference.",
    {"Step": 8, "Label": 38, "Dataset": 24, "Value": 18, "Unit": 8, "Compared with step": 13, "Difference": 16}
    | {"Explained": 16, "Unexplained": 16, "Tolerance": 12, "Result": 14, "Basis": 11, "SQL": 70}
    | {"How it is known": 70, "Entries": 18},
    _reconciliation,
)
NOTES = Table(
    "Reconciliation notes",
    "What people concluded, in their own words.",
    {"Dataset": 28, "Figure": 22, "Note": 70, "By": 22, "Recorded (UTC)": 20, "Entries": 18},
    _conclusions,
)
DEFINITIONS = Table(
    "Definitions",
    "The metric's definition over time.",
    {"Since (UTC)": 20, "Used in this report": 13, "Definition": 50, "Formula": 36, "Unit": 8, "Sources": 40}
    | {"Not traced": 20, "Change": 26, "Reason": 36, "By": 22, "Recorded (UTC)": 20, "Basis": 11, "Entries": 18},
    _definitions,
)
PINS = Table(
    "Pins",
    "The versions that the figure is said to come from.",
    {"Dataset": 30, "Status": 14, "Snapshot id": 23, "Run id": 38, "Time (UTC)": 20, "Basis": 11, "In words": 60}
    | {"Entries": 18},
    _pins,
)
CORRECTIONS = Table(
    "Figure history",
    "The figure as it was first recorded, and each correction.",
    {"Recorded (UTC)": 20, "Value": 18, "Unit": 8, "Changed": 30, "By": 22, "Reason": 44, "Entries": 18},
    _corrections,
)
