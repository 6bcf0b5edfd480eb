"""The lineage graph and the impact page."""

from django.views.decorators.http import require_safe

from audits.pages.tracing import impact, lineage
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.admin.base import route

routes = [
    route("lineage/", require_safe(lineage.lineage), "lineage", Rule.of(Permission.READ)),
    route("impact/", require_safe(impact.impact), "impact", Rule.of(Permission.READ)),
]
