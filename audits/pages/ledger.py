"""What an officer gives to outsiders so that they can check: the public keys, and checkpoints."""

import msgspec
from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from audits.overview.health import ledger_health
from audits.pages.base import form_page, paged
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.admin.base import posted, route
from governance.admin.gate import actor_of, may
from governance.admin.lists import freshen
from governance.anchoring.delivering import name_of
from governance.anchoring.handing import MAX_HOLDER, take_checkpoint
from governance.anchoring.models import AnchorTarget
from governance.ledger.keys import public_keys
from governance.ledger.seals import keys_to_give


class CheckpointForm(forms.Form):
    holder = forms.CharField(
        label="Who will hold it",
        required=False,
        max_length=MAX_HOLDER,
        help_text="Optional. The ledger records your word for it, and reports print that.",
    )


def ledger(request: HttpRequest) -> HttpResponse:
    def save(form: CheckpointForm) -> HttpResponse:
        note = take_checkpoint(actor_of(request), form.cleaned_data["holder"] or None)
        return _file(f"{name_of(note)}.txt", str(note).encode(), "text/plain; charset=utf-8")

    freshen()
    return form_page(
        request,
        CheckpointForm(posted(request)),
        "Keys and checkpoints",
        save,
        template="ledger.html",
        kicker="Home",
        parent_url=reverse("site:home"),
        fingerprint=public_keys().current.fingerprint,
        ledger=ledger_health(),
        rows=paged(request, AnchorTarget.objects.order_by("name")),
        may_set_targets=may(request, Permission.MANAGE_ACCESS),
    )


def key_file(request: HttpRequest) -> HttpResponse:
    return _file("keys.json", msgspec.json.format(msgspec.json.encode(keys_to_give()[0])) + b"\n", "application/json")


def _file(name: str, content: bytes, media_type: str) -> HttpResponse:
    return HttpResponse(content, media_type, headers={"Content-Disposition": content_disposition_header(True, name)})


_RULE = Rule.of(Permission.INSPECT_LEDGER)
routes = [
    route("ledger/", ledger, "ledger", _RULE),
    route("ledger/keys.json", require_safe(key_file), "key_file", _RULE),
]
