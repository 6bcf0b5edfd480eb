"""The findings. A rule that is raised on many datasets prints once."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from reportlab.platypus import CondPageBreak, Flowable

from audits.evidence.conclusions import SEVERITIES, Evidence, Finding, RuleResult, Severity
from audits.evidence.handling import Waiver
from audits.evidence.lookup import when
from audits.findings.cases import scope_of
from audits.render.pdf.sheet import Anchor, Cell, Sheet, entries, short
from audits.render.pdf.text import ALERT, CELL, NOTE, RED, STRONG, SUBHEADING, Line

_MOST_DATASETS = 25
_MOST_DETAILS = 3


class Group(NamedTuple):
    number: str
    severity: Severity
    rule: RuleResult
    findings: list[Finding]
    is_waived: bool


def grouped(evidence: Evidence) -> list[Group]:
    """Of one rule and severity, the waived findings are a group of their own, after that severity's open ones."""

    def order(each: Finding) -> tuple[int, bool, str]:
        return SEVERITIES.index(each.severity), each.status == "waived", each.rule

    rules = {each.rule: each for each in evidence.rules}
    groups = groupby(sorted(evidence.findings, key=order), order)
    return [
        Group(f"F{number}", SEVERITIES[rank], rules[rule], list(findings), is_waived)
        for number, ((rank, is_waived, rule), findings) in enumerate(groups, 1)
    ]


def waived_counts(evidence: Evidence) -> str:
    counts = Counter(each.severity for each in evidence.findings if each.status == "waived")
    listed = ", ".join(f"{counts[each]:,} {each}" for each in SEVERITIES if counts[each])
    return f"Also {counts.total():,} waived: {listed}"


def findings_section(sheet: Sheet) -> Iterator[Flowable]:
    if not sheet.evidence.findings:
        yield sheet.paragraph("None of the rules that were evaluated raised a finding.")
        return
    yield sheet.paragraph(
        "A finding is a gap in custody, not a legal verdict. The entries are the places in the ledger that it rests on."
    )
    if any(each.waivers for each in sheet.evidence.findings):
        yield sheet.paragraph(
            "A waiver is the organisation's own decision to accept a gap for a time. The gap remains."
        )
    for group in grouped(sheet.evidence):
        look = SUBHEADING._replace(colour=RED) if group.severity in ("critical", "high") else SUBHEADING
        yield CondPageBreak(110)
        yield Anchor(group.number)
        yield sheet.text(
            Line(
                f"{group.number}  {group.severity.capitalize()}{', waived' * group.is_waived}: {group.rule.title}", look
            ),
            before=5,
            after=2,
        )
        basis = f"Rule {group.rule.rule}. Relates to {'; '.join(group.rule.relates_to)}."
        yield sheet.text([Line(f"What to do: {group.rule.advice}", CELL), Line(basis, NOTE)], after=4)
        shown = sorted(group.findings, key=lambda each: sheet.name(each.dataset) if each.dataset else "")
        if not sheet.evidence.parameters.full:
            shown[_MOST_DATASETS:] = (each for each in shown[_MOST_DATASETS:] if each.waivers or each.response)
        rows = [row for each in shown for row in (_row(sheet, each), *_handling(each))]
        if left := len(group.findings) - len(shown):
            rows.append([Line(f"and {left:,} more datasets", NOTE), Line("evidence.json lists them all.", NOTE), None])
        yield from sheet.table({"Dataset": 31, "Evidence": 56, "Entries": 13}, rows)


def _row(sheet: Sheet, finding: Finding) -> list[Cell]:
    unwaived = finding.count - finding.waived_cases
    details: list[Line | str] = [
        each + " (waived)" * (0 < unwaived <= number) for number, each in enumerate(finding.details[:_MOST_DETAILS])
    ]
    if details and finding.count > len(details):
        details.append(Line(f"and {finding.count - len(details):,} more cases", NOTE))
    where = sheet.name(finding.dataset) if finding.dataset else f"The {scope_of(finding.rule, None)}"
    return [where, details or "None is recorded.", Line(entries(finding.entries), NOTE)]


def _handling(finding: Finding) -> Iterator[list[Cell]]:
    """The rows beneath a finding's own."""
    for waiver in finding.waivers:
        yield [None, list(waiver_lines(finding, waiver)), Line(entries(waiver.entries), NOTE)]
    if response := finding.response:
        by = f"Response by {short(response.by)}, as {response.capacity}, at {when(response.time)}"
        lines = [Line(by, STRONG), _quoted(response.text)]
        yield [None, lines, Line(entries(response.entries), NOTE)]
    if assigned := finding.assignment:
        parts = (assigned.name and f"Assigned to {short(assigned.name)}.", assigned.due and f"Due by {assigned.due}.")
        yield [None, " ".join(part for part in parts if part), Line(entries(assigned.entries), NOTE)]


def waiver_lines(finding: Finding, waiver: Waiver) -> Iterator[Line]:
    state = {
        "in force": f"Waived until {when(waiver.until)}",
        "approved later": f"Waiver approved only after the time reported on, to last until {when(waiver.until)}",
        "lapsed": f"Waiver lapsed at {when(waiver.until)}",
    }.get(waiver.status, "Waiver revoked")
    share = f", for {waiver.cases:,} of the {finding.count:,} cases" * (waiver.cases < finding.count)
    yield Line(state + share + ", with any case that arose after it was asked for" * waiver.later_cases, STRONG)
    # Who did what comes before their words, of which the end may not fit the page.
    steps = {"Asked for": waiver.asked, "Approved": waiver.approved, "Revoked": waiver.ended}
    for verb, step in steps.items():
        if step:
            yield Line(f"{verb} by {short(step.by)} at {when(step.time)}.", ALERT if step is waiver.ended else NOTE)
    for label, step in zip(("Reason: ", "On approval: ", "On revocation: "), steps.values(), strict=True):
        if step and step.reason:
            yield _quoted(step.reason, label)


def _quoted(text: str, label: str = "") -> Line:
    """As one paragraph, so that no line of it can pass for the report's own."""
    return Line(f"{label}“{' '.join(text.split())}”")
