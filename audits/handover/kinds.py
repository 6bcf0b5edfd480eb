"""What the ledger records about hand-overs."""

import msgspec

from governance.ledger.kinds import has_no_facts

RELEASED = has_no_facts("report.released")
WITHDRAWN = has_no_facts("report.withdrawn")


class Released(msgspec.Struct):
    report: str
    sha256: str
    auditor: str
