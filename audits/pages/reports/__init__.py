"""A report's life: the request, the draft, its sign-off and seal; packs; schedules."""

from audits.pages.reports import asking, deciding, packs, schedules, showing

routes = [*asking.routes, *showing.routes, *deciding.routes, *packs.routes, *schedules.routes]
