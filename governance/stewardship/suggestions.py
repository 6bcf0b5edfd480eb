"""Accepting and rejecting suggestions, many at a time."""

from collections.abc import Iterable

from governance.current.models import Suggestion
from governance.ledger.append import Actor
from governance.provenance.acts import Label, Rejection
from governance.stewardship.changes import Change, Outcome
from governance.stewardship.deciding import decide


def accept(actor: Actor, suggestions: Iterable[Suggestion], *, reason: str, seen: int | None = None) -> Outcome:
    changes = []
    for each in suggestions:
        proposal = each.proposal
        label = Label(
            column=proposal.column,
            level=proposal.level,
            category=proposal.category,
            pseudonymised="yes" if proposal.pseudonymised else None,
        )
        changes.append(Change(each.dataset.identity, [label], any_name=True))
    return decide(actor, changes, reason=reason, seen=seen, new_columns=True)


def reject(actor: Actor, suggestions: Iterable[Suggestion], *, reason: str, seen: int | None = None) -> Outcome:
    """They go at once. Where lineage made one, its finding stays until an officer has approved the reason."""
    changes = [
        Change(
            each.dataset.identity,
            [Rejection(column=each.proposal.column, level=level, source=by) for by, level in each.proposal.sources],
            any_name=True,
        )
        for each in suggestions
    ]
    return decide(actor, changes, reason=reason, seen=seen)
