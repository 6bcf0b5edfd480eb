from datetime import date
from typing import Annotated
from uuid import UUID

from msgspec import Meta
from rest_framework.exceptions import NotFound
from rest_framework.views import APIView

from audits.reports.models import Schedule
from audits.reports.schedules import SchedulePlan, add_schedule, change_schedule, remove_schedule, set_paused
from audits.reports.states import ScheduleState, schedule_state
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.api.operations import operation
from governance.api.paging import Paged
from governance.api.shapes import Sent
from governance.ledger.append import Actor
from governance.provenance.values import Shown


class NewSchedule(Sent, frozen=True, kw_only=True):
    plan: SchedulePlan
    first: Annotated[date, Meta(description="A day of the first period. Default: the next to fall due.")] | None = None


class ScheduleChange(Sent, frozen=True, kw_only=True):
    plan: SchedulePlan | None = None
    paused: Annotated[bool, Meta(description="Periods that fall due during a pause are skipped.")] | None = None


class ScheduleList(Shown, frozen=True, kw_only=True):
    count: int
    results: tuple[ScheduleState, ...]


class SchedulesView(APIView):
    rule = Rule.of(Permission.SCHEDULE)

    @operation("list_schedules")
    def get(self, actor: Actor, query: Paged) -> ScheduleList:
        """By name."""
        shown = Schedule.objects.order_by("name")[query.offset : query.offset + query.limit]
        return ScheduleList(count=Schedule.objects.count(), results=tuple(map(schedule_state, shown)))

    @operation("add_schedule", 201)
    def post(self, actor: Actor, body: NewSchedule) -> ScheduleState:
        """Have a pack asked for after the end of each month, quarter or year."""
        return schedule_state(add_schedule(actor, body.plan, body.first))


class ScheduleView(APIView):
    rule = Rule.of(Permission.SCHEDULE)

    @operation("get_schedule")
    def get(self, actor: Actor, schedule_id: UUID) -> ScheduleState:
        """`/api/v1/packs?schedule=` lists its packs."""
        return schedule_state(_find(schedule_id))

    @operation("change_schedule")
    def patch(self, actor: Actor, schedule_id: UUID, body: ScheduleChange) -> ScheduleState:
        """Replace its plan, or pause or resume it."""
        schedule = _find(schedule_id)
        if body.plan:
            schedule = change_schedule(actor, schedule, body.plan)
        if body.paused is not None:
            schedule = set_paused(actor, schedule, paused=body.paused)
        return schedule_state(schedule)

    @operation("remove_schedule")
    def delete(self, actor: Actor, schedule_id: UUID) -> ScheduleState:
        """Answers with what it was. Its packs stay."""
        remove_schedule(actor, schedule := _find(schedule_id))
        return schedule_state(schedule)


def _find(schedule_id: UUID) -> Schedule:
    if (schedule := Schedule.objects.filter(id=schedule_id).first()) is None:
        raise NotFound("No schedule has this id.")
    return schedule
