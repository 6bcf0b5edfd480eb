"""A figure's reconciliation as it stands now."""

from collections.abc import Callable
from datetime import datetime
from typing import TypeVar
from uuid import UUID

from django.conf import settings

from governance.chain.cut import Cut
from governance.chain.figures import walk_of_figure
from governance.chain.history import Archive
from governance.ledger.projector import read_facts
from governance.ledger.storage import ledger_size
from governance.provenance.metrics import find_figure
from governance.provenance.register import Register
from governance.provenance.values import Shown
from governance.reconciling.acts import Plan
from governance.reconciling.models import Computation
from governance.reconciling.reading import Worksheet
from governance.reconciling.values import Reconciliation, TableVersion

T = TypeVar("T")


class ComputationState(Shown, frozen=True, kw_only=True):
    id: UUID
    status: str
    requested_at: datetime
    finished_at: datetime | None
    error: str | None
    """A line for each piece of SQL that gave no result. The others' results are recorded."""

    @classmethod
    def of(cls, job: Computation) -> "ComputationState":
        return cls(
            id=job.id,
            status=job.status,
            error=job.error or None,
            requested_at=job.requested_at,
            finished_at=job.finished_at,
        )


class ReconciliationState(Shown, frozen=True, kw_only=True):
    figure: str
    plan: Plan
    """The steps as they were entered."""

    reconciliation: Reconciliation | None
    tables: tuple[TableVersion, ...]
    """What SQL may read."""

    computation: ComputationState | None
    """The latest."""

    ledger_size: int


def worksheet(figure: str, size: int) -> Worksheet:
    """By the figure's name or id."""
    archive = Archive(Cut.of(ledger_size=size))
    found = find_figure(archive.register, figure)
    return Worksheet(archive, found, walk_of_figure(archive, found.value, limit=settings.CUSTODY_MAX_VERSIONS))


def figure_id(figure: str) -> str:
    size = ledger_size()
    return read_facts(size, lambda: find_figure(Register(size), figure).value.id)


def with_worksheet(figure: str, question: Callable[[Worksheet], T]) -> T:
    size = ledger_size()
    return read_facts(size, lambda: question(worksheet(figure, size)))


def state_of(figure: str) -> ReconciliationState:
    """The computation is read first, so that one which is shown as over never lacks its results."""
    key = figure_id(figure)
    job = Computation.objects.filter(figure=key).order_by("-requested_at").first()
    return with_worksheet(
        key,
        lambda sheet: ReconciliationState(
            figure=sheet.figure.value.name,
            plan=sheet.plan,
            reconciliation=sheet.reconciliation,
            tables=tuple(each.version for each in sheet.reach.tables if each.source.catalog),
            computation=ComputationState.of(job) if job else None,
            ledger_size=sheet.archive.cut.ledger_size,
        ),
    )
