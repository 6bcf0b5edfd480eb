import shutil
from argparse import ArgumentParser
from pathlib import Path
from typing import IO, Any
from uuid import UUID

from django.conf import settings

from audits.evidence.conclusions import SEVERITIES
from audits.handover.exports import finished_export
from audits.handover.fetching import fetch_as_officer
from audits.management.output import require_writable
from audits.management.subjects import words
from audits.reports.drafts import open_draft
from audits.reports.models import Report
from audits.reports.requests import Question, open_report, request_report
from audits.reports.tasks import see_through
from governance.access.actors import command_actor
from governance.chain.cut import Cut
from governance.errors import RefusalError, UsageError
from governance.files import writing_whole
from governance.ledger.append import Actor
from governance.management.base import SubjectCommand, moment, progress, subject_in
from governance.text import counted


class Command(SubjectCommand):
    help = "Write a chain-of-custody report: a sealed PDF, its whole export as a ZIP, or its evidence as JSON."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "-o", "--output", type=Path, required=True, metavar="FILE", help="ends in .pdf, .zip or .json"
        )
        parser.add_argument(
            "--since",
            type=moment(end_of_day=False),
            metavar="TIME",
            help="follow earlier writes only back to this time",
        )
        parser.add_argument("--full", action="store_true", help="list every earlier write; summarise none")
        parser.add_argument(
            "--with-payloads", action="store_true", help="attach the cited events too, with their SQL and stack traces"
        )
        parser.add_argument(
            "--fail-on", choices=SEVERITIES, help="exit 1 if a finding that isn't waived is this severe or worse"
        )
        parser.add_argument("--purpose", type=words, help="why the report is asked for; printed on page one")
        parser.add_argument("--recipient", type=words, help="whom it is for; printed on page one")
        parser.add_argument("--draft", action="store_true", help="write a draft, for `custody reports sign-off`")
        parser.add_argument(
            "--supersedes", type=UUID, metavar="REPORT_ID", help="the earlier report that this replaces"
        )
        parser.add_argument("--paper", choices=("a4", "letter"), help="default: CUSTODY_PAPER, or a4")

    def handle(self, *args: Any, output: Path, fail_on: str | None, **options: Any) -> None:
        (kind, name), file_format = subject_in(options), _format_for(output)
        if options["draft"] and output.suffix.lower() != ".pdf":
            raise UsageError("A draft is a PDF, so the output's name must end in .pdf.")
        actor = command_actor()
        cut = Cut.of(options["at"], options["ledger_size"])
        question = Question(
            kind=kind,
            subject=name,
            namespace=options["namespace"],
            at=cut.at,
            since=options["since"],
            full=options["full"],
            with_payloads=options["with_payloads"],
            purpose=options["purpose"],
            recipient=options["recipient"],
            supersedes=options["supersedes"],
            paper=options["paper"] or settings.CUSTODY_PAPER,
        )
        report = request_report(actor, question, cut.ledger_size, file_format, needs_sign_off=options["draft"])
        with progress("Making the report", None):
            report = see_through(report)
        if report.status == Report.Status.FAILED:
            raise RefusalError(f"The report failed. {report.error}")
        with _opened(actor, report, output) as source, writing_whole(output) as target:
            shutil.copyfileobj(source, target)
        counts: dict[str, int] = report.findings or {}
        listed = ", ".join(f"{counts[each]:,} {each}" for each in (*SEVERITIES, "waived") if counts.get(each))
        findings = counted(sum(counts.values()), "finding") + f" ({listed})" * bool(listed)
        self.stdout.write(f"Wrote {output}: report {report.id}, ledger size {cut.ledger_size}, {findings}.")
        if options["draft"]:
            signing = f"custody reports sign-off {report.id} --evidence {report.evidence_sha256} --name NAME --seal"
            self.say(f"It is a draft. Once you have read it: {signing}")
        if fail_on and any(counts[each] for each in SEVERITIES[: SEVERITIES.index(fail_on) + 1]):
            raise RefusalError(f"The report has findings of severity {fail_on} or worse.")


def _format_for(output: Path) -> Report.Format:
    if (ending := output.suffix.lower()) not in (".pdf", ".zip", ".json"):
        raise UsageError(
            f"The output's name must end in .pdf or .json, or in .zip for an export, and {output} doesn't."
        )
    require_writable(output)
    return Report.Format.JSON if ending == ".json" else Report.Format.PDF


def _opened(actor: Actor, report: Report, output: Path) -> IO[bytes]:
    if report.status == Report.Status.DRAFT:
        return open_draft(actor, report)
    if output.suffix.lower() != ".zip":
        return open_report(report)
    with progress("Making the export", None):
        return fetch_as_officer(actor, finished_export(actor, report), "export").file
