"""People and teams."""

import secrets
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from governance.access.permissions import Permission
from governance.errors import UsageError
from governance.ledger.append import Actor, append
from governance.provenance import kinds
from governance.provenance.acts import Party
from governance.provenance.register import Register
from governance.stewardship.recording import checked_reason, checked_text, draft, registering, require_unchanged
from governance.text import in_quotes

MAX_LISTED = 5000


def new_id() -> str:
    return secrets.token_hex(8)


def describe_party(actor: Actor, party: Party, *, seen: int | None = None) -> Party:
    """Add a person or a team, or replace its details."""
    with registering(actor, Permission.ASSIGN) as register:
        parties, versions = latest_parties(register), register.parties.get(party.id, [])
        require_unchanged(versions, seen, register)
        party = checked_party(party, parties)
        if versions and versions[-1].value.kind != party.kind:
            raise UsageError("A person can't become a team, nor a team a person.")
        if not versions or replace(versions[-1].value, reason=party.reason) != party:
            checked_reason(party.reason)
            append([draft(actor, kinds.PARTY, party)])
    return party


def person_for_login(actor: Actor, name: str, email: str, wanted: str | None) -> str:
    """The id of the person `wanted`, by name or id; or else that of a new one."""
    with registering(actor, Permission.MANAGE_ACCESS) as register:
        parties = latest_parties(register)
        if wanted:
            found = parties_called(wanted, (each for each in parties.values() if each.kind == "person"))
            if len(found) != 1:
                problem = "Several people are" if found else "No person is"
                ids = f" Give one of their ids: {', '.join(each.id for each in found)}." * bool(found)
                raise UsageError(f"{problem} called {in_quotes(wanted)}.{ids}")
            return found[0].id
        person = Party(id=new_id(), kind="person", name=name, contact=email, reason="Given a login")
        append([draft(actor, kinds.PARTY, checked_party(person, parties))])
    return person.id


def latest_parties(register: Register) -> dict[str, Party]:
    return {key: versions[-1].value for key, versions in register.parties.items()}


def parties_called(text: str, parties: Iterable[Party]) -> list[Party]:
    """By id, name, contact or a name that producers use, in any case."""
    wanted = text.strip().casefold()
    return [
        each
        for each in parties
        if wanted and wanted in (name.casefold() for name in (each.id, each.name, each.contact, *each.known_as))
    ]


def party_called(register: Register, text: str) -> str:
    """The id of the one person or team that is meant."""
    found = parties_called(text, latest_parties(register).values())
    if len(found) != 1:
        problem = "Several people or teams are" if found else "No person or team is"
        ids = f" Give one of their ids: {', '.join(each.id for each in found)}." * bool(found)
        raise UsageError(f"{problem} called {in_quotes(text)}.{ids}")
    return found[0].id


def checked_party(party: Party, parties: Mapping[str, Party]) -> Party:
    if party.kind not in ("person", "team"):
        raise UsageError("The kind must be person or team.")
    if max(len(party.members), len(party.known_as)) > MAX_LISTED:
        raise UsageError(f"At most {MAX_LISTED:,} members or names can be listed.")
    if party.members and party.kind != "team":
        raise UsageError("Only a team has members.")
    for member in party.members:
        if member not in parties or parties[member].kind != "person":
            raise UsageError(f"A team's members are people, and no person has the id {in_quotes(member)}.")
    known_as = {checked_text("A producer's name for them", each) for each in party.known_as} - {""}
    folded = {each.casefold() for each in known_as}
    for other in parties.values() if folded else ():
        if other.id != party.id and (taken := folded & {each.casefold() for each in other.known_as}):
            raise UsageError(f"{in_quotes(min(taken))} is already linked to {in_quotes(other.name)}.")
    return replace(
        party,
        name=checked_text("The name", party.name, required=True),
        title=checked_text("The title", party.title),
        contact=checked_text("The contact", party.contact),
        members=tuple(sorted(set(party.members))),
        known_as=tuple(sorted(known_as)),
        reason=checked_text("The reason", party.reason, most=2000),
    )
