"""The findings, the rules behind them, and the places where the record ends."""

from datetime import datetime

from audits.evidence.conclusions import Finding
from audits.export.tables.table import Rows, Source, Table, cited, listed
from audits.render.pdf.findings import grouped, waiver_lines

_ENDS = {
    "no-writer": "No write of it is recorded",
    "written-later": "Its recorded writes are all later",
    "no-run": "No run is recorded behind it",
    "limit": "The walk reached its limit here",
}
_HOLES = {
    "redacted": "Entries were redacted",
    "refused": "Events were refused",
    "unreadable": "Entries can't be read",
    "out-of-scope": "Events lay outside their sender's scope",
}


def _findings(source: Source) -> Rows:
    for group in grouped(source.evidence):
        rule = group.rule
        for each in group.findings:
            more = each.count - len(each.details) if each.details else 0
            cases = "\n".join([*each.details, *[f"and {more:,} more"] * (more > 0)])
            what = group.number, each.severity, rule.title, source.name(each.dataset), each.count, cases
            yield *what, rule.advice, listed(rule.relates_to), rule.rule, cited(each.entries), *_handling(each)


def _handling(finding: Finding) -> tuple[str, str, str | None]:
    waivers = "\n".join(line.text for each in finding.waivers for line in waiver_lines(finding, each))
    said = finding.response
    return finding.status, waivers, f"{said.by}, as {said.capacity}: {said.text}" if said else None


def _rules(source: Source) -> Rows:
    for each in source.evidence.rules:
        yield each.rule, each.title, each.status, each.reason, listed(each.relates_to)


def _ends(source: Source) -> Rows:
    for end in source.evidence.ends:
        yield source.name(end.dataset), _ENDS[end.reason], cited(end.entries)
    for hole in source.evidence.holes:
        yield source.name(hole.dataset), _HOLES[hole.kind], cited(hole.entries)


def _entries(source: Source) -> Rows:
    senders = {each.id: each.name for each in source.evidence.senders}
    for each in source.leaves:
        _, _, time, kind, actor, commitment = each.leaf.splitlines()
        yield each.index, datetime.fromisoformat(time), kind, actor, senders.get(actor), commitment


FINDINGS = Table(
    "Findings",
    "Gaps in custody, numbered as in the PDF. None is a legal verdict.",
    {"Finding": 10, "Severity": 11, "Title": 36, "Dataset": 28, "Cases": 9, "Evidence": 60, "What to do": 44}
    | {"Relates to": 44, "Rule": 22, "Entries": 18, "Status": 10, "Waivers": 60, "Response": 60},
    _findings,
)
RULES = Table(
    "Rules",
    "Every rule, with those that passed or were not evaluated.",
    {"Rule": 24, "Raised when": 50, "Result": 16, "Reason": 50, "Relates to": 60},
    _rules,
)
ENDS = Table(
    "Ends and holes",
    "Where the chain stops, and evidence that should be there and isn't.",
    {"Dataset": 36, "What": 44, "Entries": 18},
    _ends,
)
ENTRIES = Table(
    "Ledger entries",
    "Each entry that the report proves. The other tables cite them as #12.",
    {"Entry": 9, "Recorded (UTC)": 20, "Kind": 26, "Actor": 20, "Sender": 24, "Commitment": 50},
    _entries,
)
