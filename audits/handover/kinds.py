"""What the ledger records about hand-overs. No entry holds an e-mail address, a link's key or its digest."""

from collections.abc import Iterator

import msgspec

from audits.handover.models import Download
from audits.reports.kinds import DOWNLOADED
from governance.ledger.kinds import OpenedEntry, Projected, has_no_facts, projects

RELEASED = has_no_facts("report.released")
REVOKED = has_no_facts("release.revoked")


class Released(msgspec.Struct):
    release: str
    pack: str | None
    reports: dict[str, str]
    """Each PDF's SHA-256, by its report's id."""
    export_sha256: str
    letter_sha256: str
    auditor: str | None
    link: str | None
    """The actor that fetches by it. The recipient's name is that actor's, and so can be redacted alone."""
    expires: str | None


class Revoked(msgspec.Struct):
    release: str
    export_sha256: str


class Fetched(msgspec.Struct, kw_only=True):
    """A `Downloaded`, with the keys that a hand-over adds."""

    report: str | None
    sha256: str
    file: str = "report"
    pack: str | None = None
    release: str | None = None


@projects(DOWNLOADED)
def _project_download(entry: OpenedEntry) -> Iterator[Projected]:
    act = msgspec.json.decode(entry.body, type=Fetched)
    about = (act.report or "", act.pack or "", act.release or "")
    yield Download, (entry.recorded_at, entry.actor, *about, act.file, act.sha256)
