"""One finding of the register, with all that is needed to show it or to act on it."""

from functools import cached_property
from hashlib import sha256

from audits.evidence.handling import Capacity
from audits.findings.registry import rules
from audits.handling.acts import Place
from audits.handling.dossiers import Dossier, dossiers_at
from audits.handling.places import locate, place_of
from audits.register.models import CaseOnFile, Finding
from audits.register.rows import cases_on_file
from governance.access.permissions import Permission
from governance.chain.cut import Cut
from governance.chain.datasets import Dataset
from governance.chain.history import Archive
from governance.errors import UnknownSubjectError
from governance.ledger.append import Actor
from governance.provenance.metrics import MetricHistory
from governance.stewardship.rights import Rights
from governance.text import in_quotes

RULES = {each.name: each for each in rules}


class File:
    def __init__(self, finding_id: str, size: int) -> None:
        is_id = finding_id.isascii() and finding_id.isalnum()
        if not is_id or (row := Finding.objects.filter(id=finding_id).first()) is None:
            raise UnknownSubjectError(f"The register has no finding {in_quotes(finding_id)}.")
        self.row, self.rule, self.archive = row, RULES[row.rule], Archive(Cut.of(ledger_size=size))
        self._where = locate(self.archive, [row.place])[row.place]
        self.dossier = dossiers_at(self.archive, [self._where]).get((row.rule, self._where), Dossier(self.archive, []))
        self.handling = self.dossier.handling

    @property
    def place(self) -> Place:
        """By today's name."""
        return place_of(self.archive, self._where) if isinstance(self._where, Dataset) else self.row.place

    @cached_property
    def cases(self) -> list[CaseOnFile]:
        return cases_on_file(self.row)

    @property
    def digest(self) -> str:
        """It changes whenever a case comes or goes."""
        return sha256(" ".join(sorted(each.key for each in self.cases)).encode()).hexdigest()[:16]

    def capacity_of(self, actor: Actor) -> Capacity | None:
        """In which the actor may answer for it. Only an officer's assignment makes an owner, never an event."""
        rights = Rights(actor, self.archive)
        if Permission.EDIT not in rights.permissions:
            return None
        if roles := self._roles(rights):
            return "owner" if "accountable" in roles else "steward"
        if self.handling.assignment and self.handling.assignment.party in rights.parties:
            return "assignee"
        return "compliance officer" if Permission.EDIT_ANY in rights.permissions else None

    def _roles(self, rights: Rights) -> set[str]:
        now, place, register = self.archive.cut.at, self.row.place, self.archive.register
        if isinstance(dataset := self._where, Dataset):
            holdings = self.archive.history(dataset).ownership.holdings(now)
            may_edit = rights.editable_name(dataset, dataset.name_at(now))
            return {each.role for each in holdings if may_edit and each.party in rights.parties}
        figure = register.figure(place.figure) if place.figure else None
        metric = figure.value.metric if figure else place.metric
        assigned = MetricHistory(register, metric).assignment(now) if metric else None
        return {"accountable"} if assigned and assigned.value.party in rights.parties else set()
