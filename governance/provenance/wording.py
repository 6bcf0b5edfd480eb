"""Decisions in words, for histories and reports."""

from collections.abc import Iterable
from datetime import datetime

from governance.instants import Instant, moment_of
from governance.provenance import acts
from governance.provenance.decisions import Act, rulings_of
from governance.provenance.register import Register
from governance.provenance.values import Decision, Said
from governance.provenance.vocabulary import CATEGORIES, DETAILS, KINDS, ROLES

_SOURCES = {"tag": "a producer's tag", "name": "its name", "lineage": "lineage"}
_VERDICTS = {True: "Is the same dataset as", False: "Is not the same dataset as", None: "Undid the decision about"}


def in_words(statement: acts.Statement, register: Register) -> str:
    match statement:
        case acts.Assignment(role=role, party=party):
            return f"{ROLES[role]}: {register.party_name(party) if party else 'assignment withdrawn'}"
        case acts.Label(column=column):
            return f"{_part(column)}: {label_in_words(statement)}"
        case acts.Rejection(column=column, level=level, source=source):
            return f"{_part(column)}: rejected “{level}”, as suggested by {_SOURCES[source]}"
        case acts.Exemption(column=column, level=level):
            return f"{_part(column)}: may stay below “{level}”"
        case acts.Detail(field=field, text=text):
            if field == "source_system" and text in register.systems:
                text = register.systems[text][-1].value.name
            return f"{DETAILS[field]}: {(KINDS.get(text) if field == 'kind' else text) or 'withdrawn'}"
        case acts.Inputs(datasets=datasets):
            return f"Inputs entered by hand: {', '.join(each.name for each in datasets) or 'none'}"
        case acts.Alias(other=other, same=same):
            return f"{_VERDICTS[same]} “{other.name}” in {other.namespace}"
        case acts.Accounting(snapshot=snapshot, holds=holds):
            return f"{'Accounted' if holds else 'No longer accounts'} for the snapshot {snapshot}"
        case acts.Confirmation():
            return "Confirmed that the labels are still right"
    return "Entered the dataset by hand"


def label_in_words(label: acts.Label) -> str:
    parts = (
        {None: "label withdrawn", "none": "not personal"}.get(label.level, label.level),
        CATEGORIES.get(label.category or "", "").lower(),
        label.confidentiality,
        {"yes": "pseudonymised", "no": "not pseudonymised"}.get(label.pseudonymised or ""),
    )
    return ", ".join(filter(None, parts))


def decisions_shown(history: Iterable[Act], register: Register, at: Instant) -> tuple[Decision, ...]:
    """The acts that bear on the moment `at`, whenever they were recorded."""
    return tuple(shown for act in history if (shown := _shown(act, register, at)).statements)


def _shown(act: Act, register: Register, at: Instant) -> Decision:
    body, rulings = act.body, rulings_of(act)
    bearing = [
        each
        for each in rulings
        if each.since <= at or isinstance(each.statement, acts.Alias | acts.Creation | acts.Accounting)
    ]
    by, by_entries = register.name_of(body.by)
    approver, approver_entries = register.name_of(body.approved_by) if body.approved_by else (None, ())
    parties = (register.party(each.statement.party) for each in bearing if isinstance(each.statement, acts.Assignment))
    is_own = body.approved_by is not None and is_same_person(body.by, body.approved_by)
    return Decision(
        entry=act.entry,
        recorded=moment_of(act.recorded_at),
        by=by,
        reason=body.reason,
        approved_by=approver,
        self_approved=is_own,
        statements=tuple(_said(each.statement, moment_of(each.since), register) for each in bearing),
        entries=tuple(sorted({act.entry, *by_entries, *approver_entries, *(each.entry for each in parties if each)})),
    )


def _said(statement: acts.Statement, since: datetime, register: Register) -> Said:
    return Said(kind=type(statement).__name__.lower(), text=in_words(statement, register), since=since)


def count_of(act: acts.Decided) -> int:
    """As its author would count: all that it says about one column's label is one change."""
    by_column = acts.Label | acts.Rejection | acts.Exemption
    return len({each.column if isinstance(each, by_column) else (each.topic, each.since) for each in act.statements})


def is_same_person(one: acts.Hand, other: acts.Hand) -> bool:
    return one.actor == other.actor or (one.person is not None and one.person == other.person)


def _part(column: str | None) -> str:
    return "Whole dataset" if column is None else f"Column “{column}”"
