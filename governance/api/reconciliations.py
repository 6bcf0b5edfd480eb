"""A figure's reconciliation."""

from uuid import UUID

from rest_framework.exceptions import NotFound
from rest_framework.views import APIView

from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.api.operations import operation
from governance.api.shapes import Reasoned, Sent
from governance.jobs.running import wake
from governance.ledger.append import Actor
from governance.reconciling.acts import Closing, Plan, Step
from governance.reconciling.computations import request_computation
from governance.reconciling.finding import ComputationState, ReconciliationState, figure_id, state_of
from governance.reconciling.models import Computation
from governance.reconciling.recording import conclude, record_steps
from governance.reconciling.tasks import compute_figure

_RULE = Rule(Permission.READ, Permission.RECONCILE)


class NewSteps(Reasoned, frozen=True, kw_only=True):
    """A `reason` is needed to change or remove steps, and not to add them."""

    steps: tuple[Step, ...]
    published: Closing = Closing()
    reason: str = ""


class NewComputation(Sent, frozen=True, kw_only=True):
    """`again` also runs the SQL that already has a result."""

    again: bool = False


class NewConclusion(Sent, frozen=True, kw_only=True):
    """An empty `text` withdraws the note."""

    dataset: str
    namespace: str | None = None
    text: str


class ReconciliationView(APIView):
    rule = _RULE

    @operation("read_reconciliation")
    def get(self, actor: Actor, figure: str) -> ReconciliationState:
        """A figure's steps with their values, and the tables that their SQL may read."""
        return state_of(figure)

    @operation("record_reconciliation")
    def put(self, actor: Actor, figure: str, body: NewSteps) -> ReconciliationState:
        """Replace all of the steps. It runs no SQL."""
        record_steps(actor, figure, Plan(steps=body.steps, published=body.published), body.reason, seen=body.seen)
        return state_of(figure)


class ComputationsView(APIView):
    rule = _RULE

    @operation("compute_figure", 202)
    def post(self, actor: Actor, figure: str, body: NewComputation) -> ComputationState:
        """Have a worker run the steps' SQL on the chain's snapshots."""
        wake(compute_figure, job := request_computation(actor, figure, again=body.again))
        return ComputationState.of(job)


class ComputationView(APIView):
    rule = _RULE

    @operation("read_computation")
    def get(self, actor: Actor, figure: str, computation_id: UUID) -> ComputationState:
        """Whether it is `queued`, `running`, `done` or `failed`."""
        if (job := Computation.objects.filter(id=computation_id, figure=figure_id(figure)).first()) is None:
            raise NotFound("This figure has no computation with this id.")
        return ComputationState.of(job)


class ConclusionsView(APIView):
    rule = _RULE

    @operation("conclude_reconciliation")
    def post(self, actor: Actor, figure: str, body: NewConclusion) -> ReconciliationState:
        """Leave a note beside a dataset of the chain. It replaces this figure's earlier note there."""
        conclude(actor, figure, body.dataset, body.namespace, body.text)
        return state_of(figure)
