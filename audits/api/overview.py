from rest_framework.views import APIView

from audits.overview.health import LedgerHealth, ledger_health
from audits.overview.inspections import request_inspection
from audits.overview.summary import Overview, overview
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.api.operations import operation
from governance.api.paging import freshen
from governance.ledger.append import Actor


class OverviewView(APIView):
    rule = Rule.of(Permission.READ)

    @operation("get_overview")
    def get(self, actor: Actor) -> Overview:
        """Coverage, producers that have gone silent, refused events, and the ledger's health."""
        freshen()
        return overview()


class InspectionsView(APIView):
    rule = Rule.of(Permission.INSPECT_LEDGER)

    @operation("inspect_ledger", 202)
    def post(self, actor: Actor) -> LedgerHealth:
        """Have a worker verify the whole ledger. The overview's `ledger.inspected` then holds the result."""
        request_inspection(actor)
        return ledger_health()
