"""What to ask a dataset's owner: one proposal for each column, from tags, lineage and names."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from governance.chain.history import History
from governance.chain.values import Profile
from governance.current.models import Proposal
from governance.instants import Instant, instant_of
from governance.provenance.acts import SuggestedBy
from governance.provenance.classification import decided_labels, level_of, rank, rejection_of
from governance.provenance.hints import hint_for
from governance.provenance.values import Classification, Level


class _Ground(NamedTuple):
    column: str | None
    level: Level
    source: SuggestedBy
    reason: str
    category: str | None = None
    pseudonymised: bool = False


def proposals(
    history: History, profile: Profile, now: Instant, name_of: Callable[[str], str]
) -> Iterator[tuple[Proposal, SuggestedBy, str]]:
    """Each with its strongest source, and all of its reasons."""
    decided = {(key or "").casefold(): each for key, each in decided_labels(history.decisions, now).items()}
    spelt = {each.name.casefold(): each.name for each in profile.columns}
    exact = {each.name for each in profile.columns}

    def is_news(claim: Classification) -> bool:
        """A producer raised its tag after the person had decided."""
        ruling = decided.get((claim.column or "").casefold())
        return claim.basis != "inferred" and ruling is not None and instant_of(claim.since) > ruling.act.recorded_at

    claims = [each for each in profile.labels if each.decision is None] + list(
        filter(is_news, profile.overruled_labels)
    )
    grounds = [_Ground(each.column, each.level, "tag", f"Tagged by {each.source or 'a producer'}.") for each in claims]
    grounds += [_by_lineage(each, name_of) for each in profile.suggestions]
    grounds += [
        _Ground(tag.field or None, level, "tag", "Tagged by a sender whose token doesn't cover this dataset.")
        for tag in dict.fromkeys(tag for _, claim in history.unentitled for tag in claim.tags)
        if (level := level_of(tag, history.register.policy.tags)) and (tag.field or "").casefold() not in decided
    ]
    new = set(profile.review.new_columns if profile.review else ())
    grounds += [
        _Ground(each.name, hint.level, "name", f"Its name holds “{hint.phrase}”.", hint.category)
        for each in profile.columns
        if (hint := hint_for(each.name))
        and each.name.casefold() not in decided
        and ("" not in decided or each.name in new)
    ]

    by_column: dict[str | None, list[_Ground]] = defaultdict(list)
    for each in grounds:
        ruling = decided.get(key := (each.column or "").casefold())
        is_higher = rank(each.level) > rank(ruling.statement.level if ruling else None)
        if is_higher and not rejection_of(history.decisions, each.column, each.level, each.source, now):
            by_column[each.column if each.column in exact else spelt.get(key, each.column)].append(each)
    for column, group in by_column.items():
        group.sort(key=lambda each: -rank(each.level))
        level = group[0].level
        category = next((each.category for each in group if each.category and each.level == level), None)
        sources = tuple(sorted({(each.source, each.level) for each in group}))
        proposal = Proposal(column, level, category, any(each.pseudonymised for each in group), sources)
        yield proposal, group[0].source, " ".join(dict.fromkeys(each.reason for each in group))


def _by_lineage(suggestion: Classification, name_of: Callable[[str], str]) -> _Ground:
    steps = [f"{step.column or 'all'} in {name_of(step.dataset)}" for step in suggestion.path]
    way = f"Flows from {steps[0]}, which is {suggestion.level}" + f", by way of {steps[-1]}" * (len(steps) > 1)
    notes = "; pseudonymised" * suggestion.pseudonymised + "; we can't tell into which column" * (
        suggestion.column is None
    )
    return _Ground(
        suggestion.column, suggestion.level, "lineage", f"{way}{notes}.", suggestion.category, suggestion.pseudonymised
    )
