"""Choosing datasets from today's list."""

from typing import Annotated

from django.db.models import QuerySet
from msgspec import Meta

from governance.api.paging import Paged, from_register
from governance.current.models import INDEXED_LENGTH, Dataset, Holding
from governance.ledger.append import Actor
from governance.stewardship.recording import hand_of
from governance.text import visible

Mine = Annotated[bool, Meta(description="Only datasets that an officer assigned to you or to a team of yours.")]


class Within(Paged, frozen=True, kw_only=True):
    mine: Mine = False
    namespace: str | None = None


def datasets_within(actor: Actor, mine: bool, namespace: str | None) -> QuerySet[Dataset]:
    rows = Dataset.objects.all()
    if mine:
        parties, _ = from_register(lambda register: register.with_teams(hand_of(actor).person or ""))
        rows = rows.filter(id__in=Holding.objects.filter(party__in=parties, is_assigned=True).values("dataset"))
    if namespace is not None:
        rows = rows.filter(namespace_key=visible(namespace)[:INDEXED_LENGTH], namespace=visible(namespace))
    return rows
