"""What the ledger records about reports."""

import msgspec

from governance.ledger.kinds import has_no_facts

ISSUED = has_no_facts("report.issued")
DOWNLOADED = has_no_facts("report.downloaded")


class Issued(msgspec.Struct):
    report: str
    dataset: str
    """For a metric or a figure, the first of its datasets."""
    metric: str | None
    figure: str | None
    at: str
    checkpoint: str
    sha256: str
    evidence_sha256: str
    with_payloads: bool
    supersedes: str | None


class Downloaded(msgspec.Struct):
    report: str
    sha256: str
