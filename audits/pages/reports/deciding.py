"""The buttons on the page of a report or a pack."""

from collections.abc import Callable
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import URLPattern
from django.views.decorators.http import require_POST

from audits.pages.reports.packs import pack_for
from audits.pages.reports.showing import report_for
from audits.reports import signing
from audits.reports.signing import Target
from audits.reports.tasks import wake_all
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.admin.base import route
from governance.admin.gate import actor_of
from governance.errors import ConflictError, UsageError
from governance.ledger.append import Actor

Decision = Callable[[Actor, Target, QueryDict], None]


def _sign_off(actor: Actor, target: Target, sent: QueryDict) -> None:
    if not sent.get("agreed"):
        raise UsageError("To sign it off, tick the statement.")
    digest, capacity = sent.get("evidence_sha256", ""), sent.get("capacity", "")
    signing.sign_off(actor, target, digest, capacity=capacity, and_seal="seal" in sent)


_DECISIONS: dict[str, tuple[Permission, Decision]] = {
    "sign-off": (Permission.SIGN_OFF, _sign_off),
    "seal": (Permission.SIGN_OFF, lambda actor, target, _: signing.seal(actor, target)),
    "discard": (
        Permission.SIGN_OFF,
        lambda actor, target, sent: signing.discard(actor, target, sent.get("reason", "")),
    ),
    "retry": (Permission.REQUEST_REPORT, lambda actor, target, _: signing.retry(actor, target)),
}


def _route(start: str, kind: str, find: Callable[[HttpRequest, UUID], Target], name: str) -> URLPattern:
    permission, decide = _DECISIONS[name]

    def view(request: HttpRequest, key: UUID) -> HttpResponse:
        target = find(request, key)
        try:
            decide(actor_of(request), target, request.POST)
        except (ConflictError, UsageError) as error:
            messages.error(request, str(error))
        else:
            wake_all(target)
        return redirect(f"site:{kind}", key)

    return route(f"{start}/<uuid:key>/{name}/", require_POST(view), f"{kind}_{name}", Rule.of(permission))


routes = [
    *(_route("reports", "report", report_for, name) for name in _DECISIONS),
    *(_route("reports/packs", "pack", pack_for, name) for name in _DECISIONS),
]
