"""The sections on what people declared: source systems, business rules, and every decision."""

from collections.abc import Iterator
from itertools import groupby

from reportlab.platypus import Flowable

from audits.evidence.lookup import when
from audits.render.pdf.sheet import Cell, Sheet, entries, short, stamp
from audits.render.pdf.text import ALERT, NOTE, STRONG, Line
from governance.provenance.values import Decision, SourceSystem
from governance.provenance.vocabulary import BUSINESS_RULES, DETAILS
from governance.text import counted, shorten

_MOST_STATEMENTS = 12


def origins_section(sheet: Sheet) -> Iterator[Flowable]:
    systems: dict[SourceSystem, list[str]] = {}
    for each in sheet.datasets:
        if each.origin and each.origin.described:
            systems.setdefault(each.origin.described, []).append(
                sheet.name(each.id) + " (declared later)" * each.origin.reconstructed
            )
    rules: list[list[Cell]] = [
        [
            sheet.name(each.id),
            DETAILS[field],
            [*stated.text.splitlines(), Line(f"from {when(stated.since)}", NOTE)],
            Line(entries(stated.entries), NOTE),
        ]
        for each in sheet.datasets
        for field in BUSINESS_RULES
        if (stated := each.details.get(field))
    ]
    if not (systems or rules):
        yield sheet.paragraph("No person has declared a source system or a business rule.")
        return
    yield sheet.paragraph("These are as people declared them. We did not check them against contracts or code.")
    if systems:
        columns = {"Source system": 21, "Datasets": 25, "Ingestion": 20, "Authority or contract": 25, "Entries": 9}
        yield from sheet.table(columns, (_system(*each) for each in systems.items()))
    if rules:
        yield from sheet.table({"The step that makes": 25, "Kind": 14, "Business rule": 52, "Entries": 9}, rules)


def _system(system: SourceSystem, datasets: list[str]) -> list[Cell]:
    about = (
        f"API version {system.api_version}" * bool(system.api_version),
        f"country: {system.country or 'not stated'}",
    )
    return [
        [Line(short(system.name), STRONG), *(Line(short(each), NOTE) for each in about)],
        datasets,
        [short(each) for each in (system.method, system.frequency) if each] or "Not stated",
        system.authority or "Not stated",
        Line(entries(system.entries), NOTE),
    ]


def decisions_section(sheet: Sheet) -> Iterator[Flowable]:
    decisions = [(each, dataset.id) for dataset in sheet.datasets for each in dataset.decisions]
    if not decisions:
        yield sheet.paragraph("No person's decision about one of these datasets is recorded.")
        return
    policy = "needs a second person's approval" if sheet.evidence.policy.second_person else "may be self-approved"
    yield sheet.paragraph(
        "Latest first. A decision outranks a producer's claim, and holds from when it was recorded unless it gives "
        f"another date. Under the present policy, lowering a confirmed level {policy}."
    )
    decisions.sort(key=lambda pair: -pair[0].entry)
    rows: Iterator[list[Cell]] = (
        [
            stamp(each.recorded),
            [Line(sheet.name(dataset), STRONG), *_said(each)],
            [
                short(each.by),
                Line("self-approved", ALERT)
                if each.self_approved
                else each.approved_by and Line(f"approved by {short(each.approved_by)}", NOTE),
            ],
            each.reason.splitlines(),
            Line(str(each.entry), NOTE),
        ]
        for each, dataset in decisions
    )
    yield from sheet.table({"Recorded (UTC)": 13, "What": 39, "Who": 19, "Why": 22, "Entry": 7}, rows)


def _said(decision: Decision) -> Iterator[Line]:
    shown = decision.statements[:_MOST_STATEMENTS]
    for since, group in groupby(shown, lambda each: each.since):
        yield from (Line(shorten(" ".join(each.text.split()), 200)) for each in group)
        if since != decision.recorded:
            yield Line(f"holds from {when(since)}", NOTE)
    if more := len(decision.statements) - len(shown):
        yield Line(f"and {counted(more, 'more statement')}, in evidence.json", NOTE)
