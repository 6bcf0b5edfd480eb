"""A finding's page, and the forms that act on it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from audits.pages.base import form_page, paged
from audits.pages.findings.forms import AssignForm, CommentForm, ResponseForm, VerdictForm, WaiverForm
from audits.register import acting, reading
from audits.register.files import File
from audits.register.waiving import Verdict, is_asker, request_waiver, settle_waiver
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.admin.base import F, posted, route
from governance.admin.gate import actor_of, may
from governance.admin.lists import freshen
from governance.errors import UnknownSubjectError
from governance.stewardship.recording import hand_of

_CASES_A_PAGE = 20


def one(request: HttpRequest, finding: str) -> HttpResponse:
    file, actor = _file(finding), actor_of(request)
    found, hand = reading.detail(file), hand_of(actor)

    def save(form: CommentForm) -> HttpResponse:
        acting.comment(actor, finding, form.cleaned_data["text"])
        return redirect(reverse("site:finding", args=[finding]) + "#history")

    return form_page(
        request,
        CommentForm(posted(request)),
        found.title,
        save,
        template="findings/finding.html",
        kicker="Findings",
        parent_url=reverse("site:findings"),
        finding=found,
        rows=paged(request, found.cases, _CASES_A_PAGE),
        uncovered=sum(each.waived_until is None for each in found.cases),
        waivers=[(each, is_asker(file, each, hand)) for each in reversed(found.waivers)],
        may_answer=file.capacity_of(actor) is not None,
        may_assign=may(request, Permission.ASSIGN),
        may_approve=may(request, Permission.APPROVE),
    )


def assign(request: HttpRequest, finding: str) -> HttpResponse:
    freshen()
    file = _file(finding)
    form = AssignForm(posted(request), initial={"assignee": file.row.assignee, "due": file.row.due})
    return _ask(request, file, form, "Assign", "The assignment is recorded.", acting.assign)


def respond(request: HttpRequest, finding: str) -> HttpResponse:
    file = _file(finding)
    acting.require_capacity(file, actor_of(request))
    form = ResponseForm(posted(request), initial={"text": file.handling.response and file.handling.response.text})
    return _ask(request, file, form, "Respond", "The response is recorded.", acting.respond)


def waive(request: HttpRequest, finding: str) -> HttpResponse:
    file = _file(finding)
    acting.require_capacity(file, actor_of(request))
    form = WaiverForm(posted(request), initial={"seen": file.digest}, is_low=file.rule.severity == "low")
    done = "The waiver now waits for a compliance officer other than you."
    response = _ask(request, file, form, "Ask for a waiver", done, request_waiver, rows=file.cases)
    if form.is_bound:  # the page that tells of a refusal shows today's cases
        form.data = {**request.POST.dict(), "seen": file.digest}
    return response


def settle(request: HttpRequest, finding: str, waiver: str, verdict: Verdict) -> HttpResponse:
    file = _file(finding)
    if (grant := next((each for each in file.handling.grants if each.waiver.id == waiver), None)) is None:
        raise Http404
    is_own = is_asker(file, grant.waiver, hand_of(actor_of(request)))
    return _ask(
        request,
        file,
        VerdictForm(posted(request), approves=verdict == "approve"),
        "Withdraw the request" if is_own and verdict == "decline" else f"{verdict.capitalize()} the waiver",
        "The decision is recorded.",
        partial(settle_waiver, waiver_id=waiver, verdict=verdict),
        waiver=grant.waiver,
        rows=[each for each in file.cases if grant.covers(each.key)],
    )


def _ask(
    request: HttpRequest, file: File, form: F, title: str, done: str, act: Callable[..., None], **context: Any
) -> HttpResponse:
    """`act` takes the actor, the finding and the form's fields."""
    url = reverse("site:finding", args=[file.row.id])

    def save(valid: F) -> HttpResponse:
        act(actor_of(request), file.row.id, **valid.cleaned_data)
        messages.success(request, done)
        return redirect(url)

    context |= {"rows": paged(request, context.get("rows", ()), _CASES_A_PAGE), "button": title, "parent_url": url}
    (finding,) = reading.items([file.row])
    return form_page(
        request, form, title, save, template="findings/form.html", kicker="Finding", finding=finding, **context
    )


def _file(finding: str) -> File:
    try:
        return reading.read_file(finding)
    except UnknownSubjectError:
        raise Http404 from None


_EDIT, _APPROVE = Rule.of(Permission.EDIT), Rule.of(Permission.APPROVE)
_WAIVER = "findings/<str:finding>/waivers/<str:waiver>"

routes = [
    route("findings/<str:finding>/", one, "finding", Rule(Permission.READ, Permission.EDIT)),
    route("findings/<str:finding>/assign/", assign, "assign_finding", Rule.of(Permission.ASSIGN)),
    route("findings/<str:finding>/respond/", respond, "respond", _EDIT),
    route("findings/<str:finding>/waive/", waive, "waive", _EDIT),
    route(f"{_WAIVER}/approve/", partial(settle, verdict="approve"), "approve_waiver", _APPROVE),
    route(f"{_WAIVER}/decline/", partial(settle, verdict="decline"), "decline_waiver", _EDIT),
    route(f"{_WAIVER}/revoke/", partial(settle, verdict="revoke"), "revoke_waiver", _APPROVE),
]
