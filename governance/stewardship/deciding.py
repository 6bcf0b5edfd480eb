"""The one way in which people change what is recorded about datasets, from whichever door."""

import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from governance.access.permissions import Permission
from governance.chain.cut import Cut
from governance.chain.datasets import Dataset
from governance.chain.history import Archive
from governance.chain.subjects import as_stored, known_keys
from governance.errors import ConflictError, UsageError
from governance.instants import moment_of
from governance.ledger.append import Actor, Draft, append
from governance.ledger.projector import read_facts
from governance.lineage.names import Name
from governance.provenance import kinds
from governance.provenance.acts import (
    Alias,
    AnyStatement,
    Assignment,
    Confirmation,
    Creation,
    Decided,
    Inputs,
    Label,
    Party,
)
from governance.provenance.wording import in_words
from governance.stewardship.approvals import overtaken
from governance.stewardship.changes import Change, InvalidChangesError, Outcome, Problem
from governance.stewardship.checking import Checker
from governance.stewardship.people import checked_party, latest_parties
from governance.stewardship.recording import checked_reason, checked_text, draft, planned
from governance.stewardship.rights import Rights
from governance.stewardship.sorting import Sorted, sort_out
from governance.text import in_quotes


class Plan(NamedTuple):
    outcome: Outcome
    drafts: list[Draft]


def decide(
    actor: Actor,
    changes: Sequence[Change],
    *,
    reason: str,
    seen: int | None = None,
    new_columns: bool = False,
    new_parties: Sequence[Party] = (),
    dry_run: bool = False,
) -> Outcome:
    """Record all of the changes or none: one entry for each dataset. What needs approval waits, as one request.

    `seen` is the ledger's size when the actor looked. A dataset that anyone has decided on since is a conflict.
    `new_columns` allows labels on columns that a dataset's schema lacks.
    """

    def plan(size: int) -> Plan:
        planner = Planner(actor, Archive(Cut.of(ledger_size=size)), reason, new_parties)
        return planner.plan(changes, seen=seen, new_columns=new_columns, request=None if dry_run else request)

    request = secrets.token_hex(8)
    if dry_run:
        size = Cut.of().ledger_size
        return read_facts(size, lambda: plan(size)).outcome
    with planned(plan) as (outcome, drafts):
        append(drafts)
    return outcome


class Planner:
    def __init__(self, actor: Actor, archive: Archive, reason: str, new_parties: Sequence[Party] = ()) -> None:
        self._actor, self._archive, self._now = actor, archive, archive.cut.at
        self._rights = Rights(actor, archive)
        self._rights.require(Permission.ASSIGN if new_parties else Permission.EDIT)
        self._reason = checked_reason(reason)
        self._parties = latest_parties(archive.register)
        self._new_parties = [checked_party(each, self._parties) for each in new_parties]
        if any(each.id in self._parties for each in self._new_parties):
            raise UsageError("A new person or team needs a new id.")
        self._parties |= {each.id: each for each in self._new_parties}
        self._known: set[Name] = set()
        self._created: set[Name] = set()
        self._problems: list[Problem] = []

    def plan(self, changes: Sequence[Change], *, seen: int | None, new_columns: bool, request: str | None) -> Plan:
        outcome, drafts = Outcome([], []), [draft(self._actor, kinds.PARTY, each) for each in self._new_parties]
        for dataset, group in self._by_dataset(changes).items():
            name, is_proposal = self._name_for(dataset, group)
            self._require_unchanged(dataset, name, seen)
            checker = Checker(self._archive, dataset, self._known, self._parties)
            statements = self._checked(checker, group, name, new_columns)
            free, guarded = sort_out(self._archive.history(dataset), statements, self._now)
            approver = None
            if is_proposal:
                free, guarded = Sorted([], [*free, Assignment(role="accountable", party=self._rights.hand.person)])
            elif guarded and not self._archive.register.policy.second_person:
                free, guarded, approver = [*free, *guarded], [], self._rights.hand
            if free:
                outcome.applied.append(replace(self._act(dataset, name, free, checker), approved_by=approver))
                drafts.append(draft(self._actor, kinds.DECIDED, outcome.applied[-1]))
            if guarded:
                outcome.waiting.append(replace(self._act(dataset, name, guarded, checker), request=request))
        if self._problems:
            raise InvalidChangesError(self._problems)
        if same := self._already_asked(outcome.waiting):
            return Plan(outcome._replace(waiting=same), drafts)
        return Plan(outcome, [*drafts, *(draft(self._actor, kinds.REQUESTED, each) for each in outcome.waiting)])

    def _already_asked(self, waiting: list[Decided]) -> list[Decided]:
        """A request for just this, that can still be approved."""
        wanted = {(each.dataset, each.statements) for each in waiting}
        for parts in self._archive.register.waiting.values() if wanted else ():
            is_same = {(each.value.dataset, each.value.statements) for each in parts} == wanted
            if is_same and not overtaken(self._archive, parts):
                return [each.value for each in parts]
        return []

    def _by_dataset(self, changes: Sequence[Change]) -> dict[Dataset, list[Change]]:
        archive = self._archive
        names = {name for change in changes for name in (change.dataset, *_others_in(change))}
        keys = known_keys(archive, (each.key for each in names))
        self._known = {each for each in names if each.key in keys}
        created = (each for each in changes if any(isinstance(said, Creation) for said in each.statements))
        self._created = {checked_name(each.dataset) for each in created if each.dataset not in self._known}
        self._known |= self._created
        archive.facts.names.update((each.key, each) for each in self._created)
        archive.identity.load(each.key for each in self._known)
        archive.load(archive.dataset(each.key, self._now) for each in self._known)

        groups: dict[Dataset, list[Change]] = defaultdict(list)
        for change in changes:
            if change.dataset in self._known:
                groups[archive.locate(change.dataset.key, self._now)].append(change)
            else:
                where = f"It is not known in the namespace {in_quotes(change.dataset.namespace)}."
                self._problems.append(Problem(change.dataset, None, where))
        return groups

    def _name_for(self, dataset: Dataset, group: list[Change]) -> tuple[Name, bool]:
        """The name to record the act under; and whether it is a new dataset that an officer must first grant."""
        rights, name = self._rights, group[0].dataset
        is_proposal = name in self._created and rights.editable_name(dataset, name) is None
        for change in group:
            name = (change.any_name and rights.editable_name(dataset, change.dataset)) or change.dataset
            if not is_proposal:
                rights.require_edit(dataset, name)
            for each in change.statements:
                if isinstance(each, Assignment) and not self._is_as_assigned(dataset, each):
                    rights.require(Permission.ASSIGN)
                if isinstance(each, Alias) and each.other in self._known:
                    rights.require_edit(self._archive.locate(each.other.key, self._now), each.other)
        return name, is_proposal

    def _is_as_assigned(self, dataset: Dataset, assignment: Assignment) -> bool:
        """An owner may send back a register that repeats what an officer decided."""
        return not any(sort_out(self._archive.history(dataset), [assignment], self._now))

    def _require_unchanged(self, dataset: Dataset, name: Name, seen: int | None) -> None:
        if seen is not None and (later := self._archive.history(dataset).decisions.since_entry(seen)):
            register, act = self._archive.register, later[-1].body
            what = "; ".join(in_words(each, register) for each in act.statements[:3]) + "; …" * (
                len(act.statements) > 3
            )
            raise ConflictError(
                f"{register.name_of(act.by)[0]} changed {in_quotes(name.name)} while you were editing it ({what}), "
                "so nothing was saved."
            )

    def _checked(self, checker: Checker, group: list[Change], name: Name, new_columns: bool) -> list[AnyStatement]:
        found: list[AnyStatement] = []
        given = [(change.dataset, each) for change in group for each in change.statements]
        for dataset, each in sorted(given, key=lambda pair: isinstance(pair[1], Confirmation)):
            try:
                if isinstance(each, Confirmation):
                    checker.require_confirmable(found)
                if isinstance(each, Inputs) and any(isinstance(other, Inputs) for other in found):
                    raise UsageError("Give one list of inputs at a time.")
                if not isinstance(each, Creation) or name in self._created:
                    found.append(checker.checked(each, name, new_columns=new_columns))
            except UsageError as error:
                self._problems.append(Problem(dataset, each, str(error)))
        return found

    def _act(self, dataset: Dataset, name: Name, statements: list[AnyStatement], checker: Checker) -> Decided:
        return Decided(
            dataset=name,
            named_at=moment_of(self._archive.when_named(dataset, name.key)),
            statements=tuple(statements),
            reason=self._reason,
            by=self._rights.hand,
            other_names=tuple(sorted({each.key.hex() for each in dataset.names} - {name.key.hex()})),
            columns=tuple(checker.columns) if any(isinstance(each, Label) for each in statements) else (),
        )


def _others_in(change: Change) -> Iterator[Name]:
    for each in change.statements:
        yield from each.datasets if isinstance(each, Inputs) else [each.other] if isinstance(each, Alias) else ()


def checked_name(name: Name) -> Name:
    for what, text in (("The namespace", name.namespace), ("The dataset's name", name.name)):
        if checked_text(what, text, most=2000, required=True) != text or as_stored(text) != text:
            raise UsageError(f"{what} must not start or end with a space, or hold a password.")
    return name
