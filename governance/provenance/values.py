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


class Owner(Shown, frozen=True, kw_only=True):
    name: str
    type: str
    basis: Basis
    source: str
    named_by_reader: bool
    """Only a job that reads the dataset says so."""
    since: datetime
    entries: Entries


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
    """It was hashed or masked on that way."""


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
