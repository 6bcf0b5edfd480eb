"""A declaration for a person to sign on paper. Custody makes none of its statements."""

from collections.abc import Iterator
from typing import Any

from reportlab.platypus import Flowable, Table

from audits.evidence.lookup import when
from audits.render.pdf.sheet import Sheet, short
from audits.render.pdf.text import BODY, GREY, LABEL, Line
from governance.text import counted

HEIGHT = 440
"""It is kept on one page with its heading."""

_BLANKS = ("Name", "Position", "SHA-256 of the file", "Place and date", "Signature")


def declaration_section(sheet: Sheet) -> Iterator[Flowable]:
    evidence, issue = sheet.evidence, sheet.issue
    organisation = short(issue.organisation or "") or "the organisation that issued this report"
    yield sheet.paragraph(
        "Not signed. This form is for the person who answers for these records, where a recipient asks for one. "
        "Custody makes none of its statements. Print the page, strike out what you can't say from your own knowledge, "
        "and sign the paper: any change to this file breaks its seal.",
        BODY._replace(colour=GREY),
    )
    yield sheet.facts([("Report", issue.report_id), ("Evidence", f"SHA-256 {issue.evidence_sha256}")])
    statements = (
        f"I am responsible, or authorised to speak, for the records that {organisation} keeps in Custody.",
        "Those records are received and kept in the ordinary course of its business.",
        f"This report was made from the ledger's first {counted(evidence.ledger.size, 'entry', 'entries')}, as of "
        f"{when(evidence.at)}.",
        "I ran the verification that it describes, on the file whose digest I give below, and each step passed.",
        "I have read its findings and its limitations. I know of no alteration of the ledger, and of no relevant "
        "record that was withheld from it, except as I state in an attachment.",
    )
    yield sheet.text(Line("I declare that:", BODY), before=10, after=4)
    numbered = [[sheet.text(Line(each, BODY)) for each in (f"{n}.", text)] for n, text in enumerate(statements, 1)]
    yield Table(numbered, [18, sheet.width - 18], style=sheet.padding(2.5, 0))
    blanks = [[sheet.text(Line(each, LABEL._replace(size=8)))] for each in _BLANKS]
    ruled: list[Any] = [("VALIGN", (0, 0), (-1, -1), "BOTTOM"), ("LINEBELOW", (0, 0), (-1, -1), 0.5, GREY)]
    yield Table(blanks, [sheet.width], 32, style=[*sheet.padding(2, 0), *ruled])
