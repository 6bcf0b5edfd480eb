"""Whether people's labels are kept up: confirmed in time, and extended to new columns."""

from collections.abc import Iterable

from governance.instants import DAY, Instant, moment_of
from governance.provenance.acts import Confirmation, Label
from governance.provenance.classification import decided_labels
from governance.provenance.decisions import Decisions, rulings_of
from governance.provenance.register import Register
from governance.provenance.values import Review


def review_of(decisions: Decisions, register: Register, at: Instant, columns: Iterable[str]) -> Review | None:
    """None where no person's label stands."""
    if not (decided := decided_labels(decisions, at)):
        return None
    rulings = [each for act in decisions.acts for each in rulings_of(act) if each.since <= at]
    first = next(each.act for each in rulings if isinstance(each.statement, Label))
    confirmed = next((each.act for each in reversed(rulings) if isinstance(each.statement, Confirmation)), first)
    # A label on one column says nothing about another, so only one on the whole dataset takes in what came since.
    classified = decided[None].act if None in decided else first
    seen = {each.casefold() for each in (*classified.body.columns, *filter(None, decided))}
    return Review(
        confirmed=moment_of(confirmed.recorded_at),
        due=moment_of(confirmed.recorded_at + register.policy.review_days * DAY),
        new_columns=tuple(each for each in columns if each.casefold() not in seen),
        entries=tuple(sorted({confirmed.entry, classified.entry, *register.policy_entries})),
    )
