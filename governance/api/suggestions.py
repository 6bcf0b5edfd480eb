"""Suggested labels, accepted or rejected in bulk."""

from typing import Annotated

from msgspec import Meta
from rest_framework.views import APIView

from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.api.operations import operation
from governance.api.outcomes import ChangeOutcome, told
from governance.api.paging import Page, freshen
from governance.api.selecting import Within, datasets_within
from governance.api.shapes import Reasoned
from governance.chain.profiles import named
from governance.current.models import Suggestion
from governance.errors import ConflictError
from governance.ledger.append import Actor
from governance.ledger.bulk import chunks
from governance.provenance.acts import SuggestedBy
from governance.provenance.values import Level, Named, Shown
from governance.stewardship.suggestions import accept, reject

MAX_SUGGESTIONS = 10_000


class SuggestionsQuery(Within, frozen=True, kw_only=True):
    dataset: Annotated[str, Meta(pattern=r"^[0-9a-f]{20}$", description="A dataset's id.")] | None = None
    source: SuggestedBy | None = None
    level: Level | None = None


class SuggestionItem(Shown, frozen=True, kw_only=True):
    """Its id changes with what it proposes. `source` is the strongest of its grounds, and `reason` gives them all."""

    id: str
    dataset: Named
    column: str | None
    level: Level
    category: str | None
    pseudonymised: bool
    source: str
    reason: str


class SuggestionPage(Page, frozen=True, kw_only=True):
    results: tuple[SuggestionItem, ...]


class ChosenSuggestions(Reasoned, frozen=True, kw_only=True):
    ids: Annotated[
        list[Annotated[str, Meta(pattern=r"^[0-9a-f]{32}$")]], Meta(min_length=1, max_length=MAX_SUGGESTIONS)
    ]

    def rows(self) -> list[Suggestion]:
        freshen()
        rows = Suggestion.objects.select_related("dataset").order_by("order", "id")
        found = [row for chunk in chunks(sorted(set(self.ids))) for row in rows.filter(id__in=chunk)]
        if gone := set(self.ids) - {each.id for each in found}:
            raise ConflictError(f"The suggestion {min(gone)} is no longer made, so nothing was saved. List them again.")
        return found


class SuggestionsView(APIView):
    rule = Rule.of(Permission.READ)

    @operation("list_suggestions")
    def get(self, actor: Actor, query: SuggestionsQuery) -> SuggestionPage:
        """Labels that producers' tags, columns' names and lineage suggest, by column."""
        wanted = {"dataset": query.dataset, "source": query.source, "level": query.level}
        rows = Suggestion.objects.filter(**{key: value for key, value in wanted.items() if value})
        if query.mine or query.namespace is not None:
            rows = rows.filter(dataset__in=datasets_within(actor, query.mine, query.namespace))
        return SuggestionPage(**query.of_rows(rows.select_related("dataset").order_by("order", "id"), _item))


class AcceptView(APIView):
    rule = Rule.of(Permission.EDIT)

    @operation("accept_suggestions", 200, 202)
    def post(self, actor: Actor, body: ChosenSuggestions) -> ChangeOutcome:
        """Make these suggestions your own labels."""
        return told(accept(actor, body.rows(), reason=body.reason, seen=body.seen))


class RejectView(APIView):
    rule = Rule.of(Permission.EDIT)

    @operation("reject_suggestions", 200, 202)
    def post(self, actor: Actor, body: ChosenSuggestions) -> ChangeOutcome:
        """They go at once. Where lineage made one, its finding stays until an officer has approved the reason."""
        return told(reject(actor, body.rows(), reason=body.reason, seen=body.seen))


def _item(row: Suggestion) -> SuggestionItem:
    proposal = row.proposal
    return SuggestionItem(
        id=row.id,
        dataset=named(row.dataset.identity),
        column=proposal.column,
        level=proposal.level,
        category=proposal.category,
        pseudonymised=proposal.pseudonymised,
        source=row.source,
        reason=row.reason,
    )
