"""The findings. A rule that is raised on many datasets prints once."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from reportlab.platypus import CondPageBreak, Flowable

from audits.evidence.conclusions import Evidence, Finding, RuleResult, Severity
from audits.render.pdf.sheet import Anchor, Cell, Sheet, entries
from audits.render.pdf.text import CELL, NOTE, RED, SUBHEADING, Line

_MOST_DATASETS = 25
_MOST_DETAILS = 3
_OF_NO_DATASET = {
    **dict.fromkeys(("no-owner", "column-gap", "schema-drift"), "The metric"),
    **dict.fromkeys(("unreconciled", "conflicting-evidence"), "The figure"),
}


class Group(NamedTuple):
    number: str
    severity: Severity
    rule: RuleResult
    findings: list[Finding]


def grouped(evidence: Evidence) -> list[Group]:
    rules = {each.rule: each for each in evidence.rules}
    groups = groupby(evidence.findings, lambda each: (each.severity, each.rule))
    return [
        Group(f"F{number}", severity, rules[rule], list(findings))
        for number, ((severity, rule), findings) in enumerate(groups, 1)
    ]


def findings_section(sheet: Sheet) -> Iterator[Flowable]:
    if not sheet.evidence.findings:
        yield sheet.paragraph("None of the rules that were evaluated raised a finding.")
        return
    yield sheet.paragraph(
        "A finding is a gap in custody, not a legal verdict. The entries are the places in the ledger that it rests on."
    )
    for group in grouped(sheet.evidence):
        look = SUBHEADING._replace(colour=RED) if group.severity in ("critical", "high") else SUBHEADING
        yield CondPageBreak(110)
        yield Anchor(group.number)
        yield sheet.text(
            Line(f"{group.number}  {group.severity.capitalize()}: {group.rule.title}", look), before=5, after=2
        )
        basis = f"Rule {group.rule.rule}. Relates to {'; '.join(group.rule.relates_to)}."
        yield sheet.text([Line(f"What to do: {group.rule.advice}", CELL), Line(basis, NOTE)], after=4)
        shown = sorted(group.findings, key=lambda each: sheet.name(each.dataset) if each.dataset else "")
        shown = shown if sheet.evidence.parameters.full else shown[:_MOST_DATASETS]
        rows = [_row(sheet, each) for each in shown]
        if left := len(group.findings) - len(shown):
            rows.append([Line(f"and {left:,} more datasets", NOTE), Line("evidence.json lists them all.", NOTE), None])
        yield from sheet.table({"Dataset": 31, "Evidence": 56, "Entries": 13}, rows)


def _row(sheet: Sheet, finding: Finding) -> list[Cell]:
    details: list[Line | str] = list(finding.details[:_MOST_DETAILS])
    if details and finding.count > len(details):
        details.append(Line(f"and {finding.count - len(details):,} more cases", NOTE))
    where = sheet.name(finding.dataset) if finding.dataset else _OF_NO_DATASET.get(finding.rule, "The ledger")
    return [where, details or "None is recorded.", Line(entries(finding.entries), NOTE)]
