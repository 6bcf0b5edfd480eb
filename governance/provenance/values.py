"""Provenance as it is shown in JSON and in reports. Free of Django."""

from datetime import datetime
from typing import Literal

import msgspec

Basis = Literal["observed", "reported", "declared", "inferred"]
Level = Literal["none", "personal", "special", "criminal"]
LEVELS: tuple[Level, ...] = ("none", "personal", "special", "criminal")
Entries = tuple[int, ...]


class Shown(msgspec.Struct, frozen=True, kw_only=True):
    """The base of all that is shown. Released JSON keys never change; a new one needs a default."""


class Named(Shown, frozen=True, kw_only=True):
    namespace: str
    name: str


class Contact(Shown, frozen=True, kw_only=True):
    id: str
    kind: str
    name: str
    title: str
    contact: str
    has_left: bool = False
    """That was on record by the moment asked about."""


class Owner(Shown, frozen=True, kw_only=True):
    name: str
    type: str
    basis: Basis
    source: str
    named_by_reader: bool
    """Only a job that reads the dataset says so."""
    since: datetime
    entries: Entries
    role: str = "accountable"
    party: Contact | None = None
    """Whom an officer assigned, or linked to the name that a producer sent."""

    assigned: bool = False
    """By an officer."""

    pattern: str | None = None
    """That of the rule which assigned it."""

    @property
    def has_left(self) -> bool:
        return bool(self.party and self.party.has_left)


class OwnerPeriod(Shown, frozen=True, kw_only=True):
    since: datetime
    owners: tuple[str, ...]
    entries: Entries


class LabelStep(Shown, frozen=True, kw_only=True):
    dataset: str
    column: str | None


class Classification(Shown, frozen=True, kw_only=True):
    column: str | None
    level: Level
    basis: Basis
    source: str
    since: datetime
    entries: Entries
    path: tuple[LabelStep, ...] = ()
    """For a suggestion, whose basis is `inferred`: the way from where the label was declared."""
    pseudonymised: bool = False
    """A person said so; or, for a suggestion, it was hashed or masked on that way."""

    category: str | None = None
    confidentiality: str | None = None
    decision: int | None = None
    """The entry in which a person decided it, or overruled it."""

    approval: Literal["approved", "self-approved"] | None = None
    """Of that decision."""


class Review(Shown, frozen=True, kw_only=True):
    """How people's labels have been kept up."""

    confirmed: datetime
    """When they were last confirmed, or else first decided."""

    due: datetime
    new_columns: tuple[str, ...]
    """Those that came after the dataset was classified, and that no person has labelled."""

    entries: Entries


class Said(Shown, frozen=True, kw_only=True):
    kind: str
    text: str
    since: datetime


class Decision(Shown, frozen=True, kw_only=True):
    entry: int
    recorded: datetime
    by: str
    reason: str
    approved_by: str | None
    self_approved: bool
    statements: tuple[Said, ...]
    entries: Entries


class Stated(Shown, frozen=True, kw_only=True):
    """One thing that a person says about a dataset, such as its layer or a business rule."""

    text: str
    since: datetime
    entries: Entries


class Conclusion(Shown, frozen=True, kw_only=True):
    """A person's note from reconciling a figure."""

    figure: str
    dataset_name: str
    text: str
    by: str
    recorded: datetime
    basis: Basis = "declared"
    entries: Entries


class SourceSystem(Shown, frozen=True, kw_only=True):
    id: str
    name: str
    api_version: str
    method: str
    frequency: str
    authority: str
    country: str
    since: datetime
    entries: Entries


class Authorship(Shown, frozen=True, kw_only=True):
    """What the producer claims. Who sent the claim is a separate matter."""

    user: str | None
    job_owners: tuple[str, ...]
    code_version: str | None
    repository: str | None
    path: str | None
    branch: str | None
    engine: str | None
    entries: Entries
