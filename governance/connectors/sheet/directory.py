"""People, teams and source systems, by the names that a register uses."""

import difflib
import unicodedata
from collections import defaultdict

from governance.connectors.sheet.choices import is_placeholder
from governance.provenance.acts import Party
from governance.provenance.register import Register
from governance.stewardship.people import latest_parties, new_id, parties_called
from governance.stewardship.recording import checked_text
from governance.text import in_quotes

_NOBODY = ("none", "nobody", "unassigned", "0")


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


class Directory:
    """Its methods raise ValueError, with the rest of a sentence about the text."""

    def __init__(self, register: Register) -> None:
        self.parties = latest_parties(register)
        self.added: dict[str, Party] = {}
        self._alike: dict[str, list[Party]] = defaultdict(list)
        for party in self.parties.values():
            for name in {_plain(each) for each in (party.id, party.name, party.contact, *party.known_as)}:
                self._alike[name].append(party)
        self.systems = {key: versions[-1].value.name for key, versions in register.systems.items()}
        self._system_ids = {name.casefold(): key for key, name in self.systems.items()}

    def called(self, text: str) -> list[Party]:
        """Spaces and Unicode form count only where they tell two apart."""
        alike = self._alike.get(_plain(text), [])
        return parties_called(text, alike) or alike

    def party(self, text: str) -> str | None:
        """An id, which is a new person's where nobody is called that. None for "tbd" and the like."""
        if len(found := self.called(text)) > 1:
            ways = ", ".join(in_quotes(self.unique_name(each.id)) for each in found[:10])
            raise ValueError(f"could be {len(found)} people or teams. Write one of: {ways}.")
        if found:
            return found[0].id
        if is_placeholder(text) or text.casefold() in _NOBODY:
            return None
        if ";" in text or "\n" in text:
            raise ValueError("looks like several people. Name one person, or a team.")
        name = checked_text("The name", " ".join(text.split()), required=True)
        contact = name if "@" in name and " " not in name else ""
        person = Party(id=new_id(), kind="person", name=name, contact=contact, reason="Named in a register")
        self.added[person.id] = person
        self._alike[_plain(text)].append(person)
        return person.id

    def unique_name(self, key: str) -> str:
        party = self.parties[key]
        return next((each for each in (party.name, party.contact) if each and self.called(each) == [party]), key)

    def near_parties(self, name: str) -> tuple[str, ...]:
        """Also among those that this file adds, and with the words in another order."""
        others = (each.name for each in (*self.parties.values(), *self.added.values()) if each.name != name)
        by_words = {_in_order(each): each for each in others}
        return tuple(by_words[each] for each in difflib.get_close_matches(_in_order(name), by_words, cutoff=0.7))

    def system(self, text: str) -> str | None:
        if key := self._system_ids.get(text.casefold()) or (text if text in self.systems else None):
            return key
        if is_placeholder(text):
            return None
        near = difflib.get_close_matches(text[:200].casefold(), self._system_ids)
        names = " or ".join(in_quotes(self.systems[self._system_ids[each]]) for each in near)
        raise ValueError("is no source system. " + (f"Did you mean {names}?" if near else "Add it in the admin first."))


def _in_order(name: str) -> str:
    return " ".join(sorted(_plain(name)[:100].replace(",", " ").split()))
