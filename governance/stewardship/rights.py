"""Which datasets an actor may edit. It is worked out from the facts, never from a list that may lag."""

from collections import defaultdict

from governance.access.permissions import Permission, denial, permissions_of
from governance.chain.datasets import Dataset
from governance.chain.history import Archive, History
from governance.errors import DeniedError
from governance.instants import Instant
from governance.ledger.append import Actor
from governance.lineage.facets.identity import is_storage
from governance.lineage.names import Name
from governance.provenance.acts import Assignment
from governance.stewardship.recording import hand_of
from governance.text import in_quotes


class Rights:
    """An assignment is of one name. A producer can join names or rename a table, and that grants nobody anything."""

    def __init__(self, actor: Actor, archive: Archive) -> None:
        self._archive, self.permissions, self.hand = archive, permissions_of(actor), hand_of(actor)
        self.parties = archive.register.with_teams(self.hand.person) if self.hand.person else set()

    def require(self, permission: Permission) -> None:
        if permission not in self.permissions:
            raise DeniedError(denial(permission))

    def editable_name(self, dataset: Dataset, preferred: Name) -> Name | None:
        """A name under which the actor may edit it."""
        if Permission.EDIT_ANY in self.permissions:
            return preferred
        mine, others = self._held(dataset)
        if others or Permission.EDIT not in self.permissions:
            return None
        meant = (each for each in mine if self._archive.locate(each.key, self._archive.cut.at) is dataset)
        return preferred if preferred in mine else next(meant, None)

    def require_edit(self, dataset: Dataset, name: Name) -> None:
        self.require(Permission.EDIT)
        if (allowed := self.editable_name(dataset, name)) == name:
            return
        problem = f"You may not edit {in_quotes(name.name)}"
        if allowed:
            raise DeniedError(f"{problem} under that name. You were assigned it as {in_quotes(allowed.name)}.")
        mine, others = self._held(dataset)
        if mine and others:
            raise DeniedError(
                f"{problem}: it is one dataset with {in_quotes(others[0].name)}, which is not assigned to you. "
                "A compliance officer can assign it anew, or declare the two distinct."
            )
        raise DeniedError(f"{problem}: no compliance officer has assigned it to you or to a team of yours.")

    def _held(self, dataset: Dataset) -> tuple[list[Name], list[Name]]:
        """Its names that are assigned to the actor, and those that keep the actor from editing it."""
        holders: dict[Name, set[str]] = defaultdict(set)
        history, now = self._archive.history(dataset), self._archive.cut.at
        for each in history.ownership.holdings(now):
            holders[each.name].add(each.party)
        mine = sorted(name for name, parties in holders.items() if parties & self.parties)
        # Or a producer could take a table from one owner's rule by renaming it into another's.
        for name in set(dataset.names.values()) - holders.keys() if dataset.renames else ():
            by_rule = {each.party for each in history.ownership.ruled(name, now) if each.party}
            if by_rule and not by_rule & self.parties:
                holders[name] = by_rule
        return mine, sorted((holders.keys() | _taken_along(history, mine, now)) - set(mine))


def _taken_along(history: History, mine: list[Name], now: Instant) -> set[Name]:
    """Datasets in their own right that only a producer's symlink joins to these. A table's mere location is none."""
    dataset, acts = history.dataset, history.decisions.acts
    if len(names := dataset.names_at(now)) == 1:
        return set()
    assigning = (
        act for act in acts if act.body.dataset in mine and any(isinstance(s, Assignment) for s in act.body.statements)
    )
    granted = {key for act in assigning for key in act.names} | {
        name.key for each in dataset.verdicts if each.same for name in (each.own, each.other)
    }
    decided, used = {act.body.dataset for act in acts}, {each.name for each in history.mentions}
    return {
        each
        for each in names
        if each.key not in granted and (each in decided or (each.key in used and not is_storage(each)))
    }
