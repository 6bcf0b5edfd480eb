"""The register of findings."""

from datetime import date
from typing import Annotated, Literal

from django.urls import path
from msgspec import Meta
from rest_framework.views import APIView

from audits.evidence.conclusions import Severity
from audits.register import acting, reading
from audits.register.reading import FindingDetail, FindingItem, Freshness, WatchedSubject
from audits.register.waiving import request_waiver, settle_waiver
from audits.register.watching import freshen, watch
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.api.approvals import Approving, Declining
from governance.api.operations import operation
from governance.api.paging import Page, Paged
from governance.api.shapes import Sent, Text
from governance.ledger.append import Actor
from governance.ledger.storage import ledger_size


class FindingsQuery(Paged, frozen=True, kw_only=True):
    status: reading.Status | None = None
    severity: Severity | None = None
    rule: Text | None = None
    dataset: Annotated[Text, Meta(description="The id of the dataset that they are about.")] | None = None
    subject: Annotated[Text, Meta(description="The id of a watched subject whose chain raised them.")] | None = None
    assignee: Annotated[Text, Meta(description="The id of a person or a team.")] | None = None
    only: Literal["overdue", "waiting"] | None = None


class FindingPage(Page, frozen=True, kw_only=True):
    results: tuple[FindingItem, ...]
    evaluated: Freshness
    """Of the subjects that bear on the query. With none, an empty list says nothing."""


class WatchedPage(Page, frozen=True, kw_only=True):
    results: tuple[WatchedSubject, ...]


class Watching(Sent, frozen=True, kw_only=True):
    name: str
    namespace: str | None = None
    watched: bool = True


class WatchState(Sent, frozen=True, kw_only=True):
    watched: bool


class FindingAssigning(Sent, frozen=True, kw_only=True):
    assignee: Annotated[Text, Meta(description="The id or the name of a person or a team.")] | None
    due: date | None


class FindingWords(Sent, frozen=True, kw_only=True):
    text: str


class WaiverAsking(Sent, frozen=True, kw_only=True):
    reason: Text
    until: Annotated[date, Meta(description="Its last day.")]
    later_cases: Annotated[bool, Meta(description="Only for a rule of low severity.")] = False
    seen: Annotated[Text, Meta(description="The `cases_digest` of your read. A change since is a 409.")] | None = None


class FindingsView(APIView):
    rule = Rule.of(Permission.READ)

    @operation("list_findings")
    def get(self, actor: Actor, query: FindingsQuery) -> FindingPage:
        """The watched subjects' findings as last evaluated, the gravest first."""
        freshen(query.subject)
        rows = reading.findings(
            query.status,
            severity=query.severity,
            rule=query.rule,
            dataset=query.dataset,
            subject=query.subject,
            assignees=[query.assignee] if query.assignee else None,
            only=query.only,
        )
        return FindingPage(
            results=tuple(reading.items(rows[query.offset : query.offset + query.limit])),
            count=rows.count(),
            ledger_size=ledger_size(),
            evaluated=reading.freshness(reading.subjects(query.dataset, query.subject)),
        )


class WatchedView(APIView):
    rule = Rule(Permission.READ, Permission.EDIT)

    @operation("list_watched")
    def get(self, actor: Actor, query: Paged) -> WatchedPage:
        """The subjects whose findings are kept, and when each was last evaluated."""
        freshen()
        rows = reading.subjects()
        results = tuple(reading.watched(rows[query.offset : query.offset + query.limit]))
        return WatchedPage(results=results, count=rows.count(), ledger_size=ledger_size())

    @operation("watch_dataset")
    def post(self, actor: Actor, body: Watching) -> WatchState:
        """Watch a dataset, which a worker then evaluates; or, as an officer, stop."""
        watch(actor, body.name, body.namespace, holds=body.watched)
        return WatchState(watched=body.watched)


class FindingView(APIView):
    rule = Rule.of(Permission.READ)

    @operation("read_finding")
    def get(self, actor: Actor, finding: str) -> FindingDetail:
        """One finding, with its cases, response, waivers and history."""
        return _read(finding)


class AssignmentView(APIView):
    rule = Rule.of(Permission.ASSIGN)

    @operation("assign_finding")
    def post(self, actor: Actor, finding: str, body: FindingAssigning) -> FindingDetail:
        """Set the assignee and the due date. Either may be null."""
        acting.assign(actor, finding, body.assignee, body.due)
        return _read(finding)


class CommentsView(APIView):
    rule = Rule.of(Permission.EDIT)

    @operation("comment_on_finding", 201)
    def post(self, actor: Actor, finding: str, body: FindingWords) -> FindingDetail:
        """Add an internal comment, which no report holds."""
        acting.comment(actor, finding, body.text)
        return _read(finding)


class ResponseView(APIView):
    rule = Rule.of(Permission.EDIT)

    @operation("respond_to_finding")
    def post(self, actor: Actor, finding: str, body: FindingWords) -> FindingDetail:
        """Set the response that reports print, as an owner, the assignee or an officer. No text withdraws it."""
        acting.respond(actor, finding, body.text)
        return _read(finding)


class WaiversView(APIView):
    rule = Rule.of(Permission.EDIT)

    @operation("request_waiver", 201)
    def post(self, actor: Actor, finding: str, body: WaiverAsking) -> FindingDetail:
        """Ask for a waiver of the finding's present cases. It is the last of the answer's `waivers`."""
        request_waiver(actor, finding, body.reason, body.until, later_cases=body.later_cases, seen=body.seen)
        return _read(finding)


class ApproveWaiverView(APIView):
    rule = Rule.of(Permission.APPROVE)

    @operation("approve_waiver")
    def post(self, actor: Actor, finding: str, waiver: str, body: Approving) -> FindingDetail:
        """Approve someone else's request."""
        settle_waiver(actor, finding, waiver, "approve", body.reason or "")
        return _read(finding)


class DeclineWaiverView(APIView):
    rule = Rule.of(Permission.EDIT)

    @operation("decline_waiver")
    def post(self, actor: Actor, finding: str, waiver: str, body: Declining) -> FindingDetail:
        """Decline a request as an officer, or withdraw your own."""
        settle_waiver(actor, finding, waiver, "decline", body.reason)
        return _read(finding)


class RevokeWaiverView(APIView):
    rule = Rule.of(Permission.APPROVE)

    @operation("revoke_waiver")
    def post(self, actor: Actor, finding: str, waiver: str, body: Declining) -> FindingDetail:
        """End a waiver that is in force."""
        settle_waiver(actor, finding, waiver, "revoke", body.reason)
        return _read(finding)


def _read(finding: str) -> FindingDetail:
    return reading.detail(reading.read_file(finding))


_ONE = "api/v1/findings/<str:finding>"

routes = [
    path("api/v1/findings", FindingsView.as_view()),
    path("api/v1/findings/watched", WatchedView.as_view()),
    path(_ONE, FindingView.as_view()),
    path(f"{_ONE}/assignment", AssignmentView.as_view()),
    path(f"{_ONE}/comments", CommentsView.as_view()),
    path(f"{_ONE}/response", ResponseView.as_view()),
    path(f"{_ONE}/waivers", WaiversView.as_view()),
    path(f"{_ONE}/waivers/<str:waiver>/approve", ApproveWaiverView.as_view()),
    path(f"{_ONE}/waivers/<str:waiver>/decline", DeclineWaiverView.as_view()),
    path(f"{_ONE}/waivers/<str:waiver>/revoke", RevokeWaiverView.as_view()),
]
