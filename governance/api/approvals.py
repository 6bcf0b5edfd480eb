"""Changes that wait for a second person."""

from datetime import datetime
from functools import partial
from typing import Literal

from rest_framework.views import APIView

from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.api.operations import operation
from governance.api.paging import Page, Paged, freshen, from_register
from governance.api.shapes import Sent, Text
from governance.current.models import Request
from governance.ledger.append import Actor
from governance.provenance.values import Shown
from governance.stewardship.approvals import approve, decline
from governance.stewardship.telling import Approval, approval_of


class ApprovalsQuery(Paged, frozen=True, kw_only=True):
    status: Literal["waiting", "approved", "declined", "withdrawn"] | None = None


class ApprovalItem(Shown, frozen=True, kw_only=True):
    id: str
    status: str
    asked_at: datetime
    asked_by: str
    reason: str
    summary: str


class ApprovalPage(Page, frozen=True, kw_only=True):
    results: tuple[ApprovalItem, ...]


class Approving(Sent, frozen=True, kw_only=True):
    reason: Text | None = None


class Declining(Sent, frozen=True, kw_only=True):
    reason: Text


class ApprovalsView(APIView):
    rule = Rule.of(Permission.READ)

    @operation("list_approvals")
    def get(self, actor: Actor, query: ApprovalsQuery) -> ApprovalPage:
        """Requests, newest first."""
        rows = Request.objects.filter(status=query.status) if query.status else Request.objects.all()
        return ApprovalPage(**query.of_rows(rows.order_by("-asked_at", "id"), _item))


class ApprovalView(APIView):
    rule = Rule.of(Permission.READ)

    @operation("read_approval")
    def get(self, actor: Actor, request_id: str) -> Approval:
        """One request, with all that it would change."""
        return _read(request_id)


class ApproveView(APIView):
    rule = Rule.of(Permission.APPROVE)

    @operation("approve_request")
    def post(self, actor: Actor, request_id: str, body: Approving) -> Approval:
        """Approve someone else's request, whole. It is a 409 if it is settled, or a later decision has overtaken it."""
        approve(actor, request_id, body.reason or "")
        freshen()
        return _read(request_id)


class DeclineView(APIView):
    rule = Rule.of(Permission.EDIT)

    @operation("decline_request")
    def post(self, actor: Actor, request_id: str, body: Declining) -> Approval:
        """Decline a request as an officer, or withdraw your own."""
        decline(actor, request_id, body.reason)
        freshen()
        return _read(request_id)


def _read(request: str) -> Approval:
    return from_register(partial(approval_of, request))[0]


def _item(row: Request) -> ApprovalItem:
    return ApprovalItem(**{field: getattr(row, field) for field in ApprovalItem.__struct_fields__})
