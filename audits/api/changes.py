import msgspec
from rest_framework.views import APIView

from audits.assembly.changes import Question, changes_for
from audits.comparison.values import Changes
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.api.operations import operation
from governance.api.shapes import End, Sent, Size
from governance.ledger.append import Actor


class ChangesQuery(Sent, frozen=True, kw_only=True):
    name: str | None = None
    namespace: str | None = None
    metric: str | None = None
    start: End | None = msgspec.field(default=None, name="from")
    to: End | None = None
    from_figure: str | None = None
    to_figure: str | None = None
    ledger_size: Size | None = None


class ChangesView(APIView):
    rule = Rule.of(Permission.READ)

    @operation("compare_chains")
    def get(self, actor: Actor, query: ChangesQuery) -> Changes:
        """What differs between two figures, or for a dataset's `name` or a `metric` between two times."""
        question = Question(
            dataset=query.name,
            namespace=query.namespace,
            metric=query.metric,
            figures=tuple(each for each in (query.from_figure, query.to_figure) if each is not None),
            start=query.start.instant if query.start else None,
            end=query.to.instant if query.to else None,
        )
        return changes_for(question, query.ledger_size)
