"""The files that are handed over. Each is checked against its digest whenever it is opened."""

import hashlib
from typing import IO, Literal, NamedTuple

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from audits.handover.models import Export, Release
from audits.reports.files import open_stored
from audits.reports.models import Report
from governance.errors import UsageError


class Stored(NamedTuple):
    kind: Literal["export", "letter", "report"]
    name: str
    """As it is downloaded. It holds nobody's text."""

    path: str
    sha256: str
    report: Report | None

    def open(self) -> IO[bytes]:
        return open_stored(f"The stored file {self.name}", self.path, self.sha256)

    def read(self) -> bytes:
        with self.open() as file:
            return file.read()


def store(name: str, content: bytes) -> tuple[str, str]:
    """Its path and its digest."""
    return default_storage.save(name, ContentFile(content)), hashlib.sha256(content).hexdigest()


def stored_report(report: Report) -> Stored:
    return Stored("report", report.file_name, report.file, report.sha256, report)


def find_file(export: Export, which: str, release: Release | None = None) -> Stored:
    """`which` is `export`, `letter`, or the id of a report in the export."""
    if which == "export":
        return Stored("export", export.file_name, export.file, export.sha256, export.report)
    if which == "letter":
        of = release or export
        return Stored("letter", f"custody-letter-{of.id}.pdf", of.letter_file, of.letter_sha256, export.report)
    for report in export.reports.all():
        if str(report.id) == which:
            return stored_report(report)
    raise UsageError("This export has no such file.")
