"""Asking for a figure's SQL to be run, and running it."""

from collections import defaultdict

from django.conf import settings
from django.utils import timezone

from governance.access.models import Account
from governance.access.permissions import AS_USER, Permission, require
from governance.computing.messages import Limits, Query, Result, Task
from governance.computing.sandbox import answers
from governance.errors import RefusalError, UsageError
from governance.jobs.leases import held
from governance.ledger.append import Actor, Draft, append, ledger_lock
from governance.ledger.projector import catch_up
from governance.reconciling.acts import COMPUTED, Computed, Input, Quantity
from governance.reconciling.finding import with_worksheet
from governance.reconciling.models import Computation
from governance.reconciling.reading import Worksheet
from governance.reconciling.wording import unreadable
from governance.stewardship.recording import draft, hand_of
from governance.text import visible


def request_computation(actor: Actor, figure: str, *, again: bool = False) -> Computation:
    """The steps are those that stand when a worker gets to it, so one request that still waits serves for the next."""
    require(actor, Permission.RECONCILE)
    key, plan = with_worksheet(figure, lambda sheet: (sheet.figure.value.id, sheet.plan))
    if all(each.amount is not None for _, each in plan.quantities()):
        raise UsageError("No step or reason of this figure has SQL for Custody to run.")
    asked = {"figure": key, "again": again, "requester_id": actor.id, "via": actor.via}
    return Computation.objects.filter(status=Computation.Status.QUEUED, **asked).first() or Computation.objects.create(
        **asked
    )


def compute(job: Computation) -> None:
    """Results are recorded even if other SQL fails."""
    actor = Actor(job.requester_id, job.via, (AS_USER,) if job.requester.kind == Account.Kind.USER else ())
    require(actor, Permission.RECONCILE)
    places, problems = with_worksheet(job.figure, lambda sheet: _queries(sheet, again=job.again))
    catalogs = _catalogs(places, problems)
    limits = Limits(seconds=settings.CUSTODY_SQL_SECONDS, megabytes=settings.CUSTODY_SQL_MEGABYTES)
    queries = tuple(each for each in places if all(source.catalog in catalogs for source in each.sources))
    drafts: list[Draft] = []
    for query, answer in zip(queries, answers(Task(queries=queries, catalogs=catalogs, limits=limits)), strict=True):
        if isinstance(answer, Result):
            drafts.append(draft(actor, COMPUTED, _computed(job, actor, query, answer)))
        else:
            problems += [f"{place}: {answer.reason}" for place in places[query]]
    status = Computation.Status.FAILED if problems else Computation.Status.DONE
    with ledger_lock():
        require(actor, Permission.RECONCILE)
        if held(job).update(status=status, error="\n".join(map(visible, problems)), finished_at=timezone.now()):
            append(drafts)
    catch_up()


def _queries(sheet: Worksheet, *, again: bool) -> tuple[dict[Query, list[str]], list[str]]:
    """Each with the places that need it; and why others can't be run."""
    places, problems = defaultdict(list), []
    for place, quantity in sheet.plan.quantities():
        try:
            if quantity.amount is None and (again or not sheet.results(quantity)):
                places[_query(sheet, quantity)].append(place)
        except UsageError as error:
            problems.append(f"{place}: {error}")
    return places, problems


def _query(sheet: Worksheet, quantity: Quantity) -> Query:
    from governance.computing.statements import read_statement

    tables = sheet.sources(quantity)
    if gone := next((each.version for each in tables if each.version.expired), None):
        raise UsageError(unreadable(gone))
    return Query(
        sql=quantity.sql, sources=tuple(each.source for each in tables), columns=read_statement(quantity.sql).columns
    )


def _catalogs(places: dict[Query, list[str]], problems: list[str]) -> dict[str, dict[str, str]]:
    """The properties of those that are needed. One that can't be used stops no other."""
    from governance.connectors.iceberg.catalogs import properties_of

    found = {}
    for name in sorted({source.catalog for each in places for source in each.sources}):
        try:
            found[name] = properties_of(name)
        except RefusalError as error:
            problems.append(str(error))
    return found


def _computed(job: Computation, actor: Actor, query: Query, result: Result) -> Computed:
    inputs = (
        Input(
            schema=each.schema,
            name=each.name,
            uuid=each.uuid,
            snapshot=each.snapshot,
            files=files.count,
            files_sha256=files.sha256,
        )
        for each, files in zip(query.sources, result.files, strict=True)
    )
    return Computed(
        figure=job.figure,
        sql=query.sql,
        amount=result.number,
        engine=result.engine,
        inputs=tuple(inputs),
        by=hand_of(actor),
    )
