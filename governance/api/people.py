"""People and teams."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType
from msgspec.structs import asdict
from rest_framework.exceptions import NotFound
from rest_framework.views import APIView

from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.api.operations import operation
from governance.api.paging import Page, Paged, freshen, from_register
from governance.api.shapes import Reasoned, Sent, Start, Text, moment, patched
from governance.ledger.append import Actor
from governance.provenance.acts import Party
from governance.provenance.register import Register
from governance.provenance.values import Contact, Shown
from governance.stewardship.handover import hand_over
from governance.stewardship.people import describe_party, latest_parties, new_id
from governance.text import searchable

Kind = Literal["person", "team"]


class PeopleQuery(Paged, frozen=True, kw_only=True):
    q: Annotated[str, Meta(description="A part of a name, a contact or a producer's name for them.")] = ""
    kind: Kind | None = None


class PartyItem(Contact, frozen=True, kw_only=True):
    """`members` holds people's ids. `known_as` holds producers' names for them, which grant nothing."""

    members: tuple[str, ...]
    known_as: tuple[str, ...]
    has_left: bool


class PartyState(PartyItem, frozen=True, kw_only=True):
    ledger_size: int


class PartyPage(Page, frozen=True, kw_only=True):
    results: tuple[PartyItem, ...]


class NewParty(Sent, frozen=True, kw_only=True):
    kind: Kind = "person"
    name: Text
    title: str = ""
    contact: str = ""
    members: tuple[str, ...] = ()
    known_as: tuple[str, ...] = ()
    reason: Text


class PartyChange(Reasoned, frozen=True, kw_only=True):
    name: Text | UnsetType = UNSET
    title: str | UnsetType = UNSET
    contact: str | UnsetType = UNSET
    members: tuple[str, ...] | UnsetType = UNSET
    known_as: tuple[str, ...] | UnsetType = UNSET
    has_left: bool | UnsetType = UNSET


class HandOver(Sent, frozen=True, kw_only=True):
    """`to` is the successor's id."""

    to: str
    since: Start | None = None
    has_left: bool = True
    reason: Text


class HandOverCounts(Shown, frozen=True, kw_only=True):
    datasets: int
    rules: int


class PeopleView(APIView):
    rule = Rule(Permission.READ, Permission.ASSIGN)

    @operation("list_people")
    def get(self, actor: Actor, query: PeopleQuery) -> PartyPage:
        """People and teams, by name."""

        def matching(register: Register) -> list[PartyItem]:
            parties = sorted(latest_parties(register).values(), key=lambda each: (searchable(each.name), each.id))
            return [
                _item(each)
                for each in parties
                if query.kind in (None, each.kind)
                and any(searchable(query.q) in searchable(text) for text in (each.name, each.contact, *each.known_as))
            ]

        return PartyPage(**query.of_register(matching))

    @operation("add_party", 201)
    def post(self, actor: Actor, body: NewParty) -> PartyState:
        """Add a person or a team."""
        party = describe_party(actor, Party(id=new_id(), **asdict(body)))
        freshen()
        return _state(party.id)


class PartyView(APIView):
    rule = Rule(Permission.READ, Permission.ASSIGN)

    @operation("read_party")
    def get(self, actor: Actor, party_id: str) -> PartyState:
        """One person or team."""
        return _state(party_id)

    @operation("change_party")
    def patch(self, actor: Actor, party_id: str, body: PartyChange) -> PartyState:
        """Change the fields that are sent. A list is replaced whole."""
        party, size = _find(party_id)
        describe_party(actor, patched(party, body), seen=min(size, body.seen or size))
        freshen()
        return _state(party_id)


class HandOverView(APIView):
    rule = Rule.of(Permission.ASSIGN)

    @operation("hand_over")
    def post(self, actor: Actor, party_id: str, body: HandOver) -> HandOverCounts:
        """Give another all of their assignments and rules, and the datasets whose producers name them."""
        leaver, _ = _find(party_id)
        done = hand_over(
            actor, leaver.id, body.to, reason=body.reason, since=moment(body.since), has_left=body.has_left
        )
        freshen()
        return HandOverCounts(datasets=done.datasets, rules=done.rules)


def _find(key: str) -> tuple[Party, int]:
    found, size = from_register(lambda register: register.party(key))
    if found is None:
        raise NotFound("No person or team has this id.")
    return found.value, size


def _item(party: Party) -> PartyItem:
    return PartyItem(**{field: getattr(party, field) for field in PartyItem.__struct_fields__})


def _state(key: str) -> PartyState:
    party, size = _find(key)
    return PartyState(**asdict(_item(party)), ledger_size=size)
