"""The files inside a sealed report. docs/verification.md describes them."""

from datetime import datetime
from typing import Literal

from governance.provenance.values import Shown

EVIDENCE = "evidence.json"
CHECKPOINT = "checkpoint.txt"
PROOFS = "proofs.json"
ISSUE = "issue.json"
PAYLOADS = "payloads.json"

DESCRIPTIONS = {
    EVIDENCE: "All that the pages say, as data",
    CHECKPOINT: "The ledger's size and root hash, signed",
    PROOFS: "Each cited entry's leaf, and the proof that it is in the ledger",
    ISSUE: "Who asked for this report, why and when, and who signed it off",
    PAYLOADS: "The content of each entry that the evidence rests on",
}


class Inclusion(Shown, frozen=True, kw_only=True):
    index: int
    leaf: str
    proof: tuple[bytes, ...]


class Consistency(Shown, frozen=True, kw_only=True):
    checkpoint: str
    """An earlier report's."""
    proof: tuple[bytes, ...]


class Replayable(Shown, frozen=True, kw_only=True):
    """How the issuer's own replay of the attached entries went."""

    software: dict[str, str]
    problem: str | None


class Proofs(Shown, frozen=True, kw_only=True):
    format: Literal["custody-proofs/1"]
    ledger_key: str
    """The key that signed the checkpoint, by the report's own word. Only a pinned key shows whose it is."""
    rotations: tuple[str, ...]
    leaves: tuple[Inclusion, ...]
    consistency: tuple[Consistency, ...]
    replay: Replayable | None = None
    """Only with payloads."""


class Payload(Shown, frozen=True, kw_only=True):
    index: int
    salt: bytes
    payload: bytes


class Signature(Shown, frozen=True, kw_only=True):
    """A person's sign-off of the draft. It is the service's record, and no signature by a key of their own."""

    name: str
    capacity: str | None
    account: str
    """That they acted under, and its kind."""
    signed_at: datetime
    statement: str
    evidence_sha256: str
    entry: int
    """It is later than the report's checkpoint, so only the seal vouches for it here."""


class Sealing(Shown, frozen=True, kw_only=True):
    holder: str | None = None
    """Named in the organisation's own certificate. None for the one that Custody made."""
    issuer: str | None = None
    """None where the certificate is its own issuer."""
    stamped_by: str | None = None
    """The time-stamp authority's host."""


class Issue(Shown, frozen=True, kw_only=True):
    """What lies outside the evidence, because it differs between two reports of one cut."""

    format: Literal["custody-issue/1"]
    report_id: str
    issued_at: datetime
    organisation: str | None
    requested_by: str
    purpose: str | None
    supersedes: str | None
    evidence_sha256: str
    ledger_key_fingerprint: str
    seal_certificate_sha256: str
    entries_proved: int
    with_payloads: bool
    recipient: str | None = None
    sign_offs: tuple[Signature, ...] = ()
    draft: bool = False
    sealing: Sealing = Sealing()
