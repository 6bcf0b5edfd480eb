"""The lists of findings and of watched subjects, and what the home page says of them."""

from typing import Any, Literal

from django import forms
from django.contrib import messages
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from audits.evidence.conclusions import SEVERITIES
from audits.pages.base import page, paged
from audits.register import reading
from audits.register.files import RULES
from audits.register.models import Finding, Subject
from audits.register.watching import freshen, watch
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.admin.attention import Item
from governance.admin.base import route
from governance.admin.gate import actor_of, may
from governance.admin.lists import my_datasets
from governance.current.models import Dataset
from governance.errors import UsageError
from governance.ledger.storage import ledger_size
from governance.provenance.register import Register
from governance.text import visible

_ON_HOME = 5
_ONLY = {"mine": "Assigned to me", "owned": "On my datasets", "overdue": "Overdue", "waiting": "Waiver asked for"}


class _Filters(forms.Form):
    status = forms.ChoiceField(
        choices=[*reading.STATUSES.items(), ("all", "All")], required=False, widget=forms.HiddenInput
    )
    dataset = forms.CharField(max_length=32, required=False, widget=forms.HiddenInput)
    subject = forms.CharField(max_length=32, required=False, widget=forms.HiddenInput)
    severity = forms.ChoiceField(choices={"": "Any"} | {each: each.capitalize() for each in SEVERITIES}, required=False)
    rule = forms.ChoiceField(
        choices=[("", "Any"), *sorted(((key, each.title) for key, each in RULES.items()), key=lambda each: each[1])],
        required=False,
        label="Finding",
    )
    only = forms.ChoiceField(choices={"": "All"} | _ONLY, required=False, label="Show")


def listing(request: HttpRequest) -> HttpResponse:
    if not (form := _Filters(request.GET)).is_valid():
        raise UsageError(f"The address has no valid {', '.join(form.errors)}.")
    asked, only = form.cleaned_data, form.cleaned_data["only"]
    freshen(asked["subject"])
    rows = reading.findings(
        **{field: asked[field] for field in ("severity", "rule", "dataset", "subject")},
        assignees=_parties(request) if only == "mine" else None,
        only=only if only in ("overdue", "waiting") else None,
    )
    rows = rows.filter(target__in=my_datasets(request)) if only == "owned" else rows
    counts = rows.aggregate(**{each: Count("id", filter=reading.having(each)) for each in reading.STATUSES})
    status: reading.Status | Literal["all"] = asked["status"] or "open"
    shown = paged(request, rows if status == "all" else rows.filter(reading.having(status)))
    target = asked["dataset"] or asked["subject"]
    subject = Subject.objects.filter(target=target).first() if target else None
    dataset = Dataset.objects.filter(id=target).first() if target else None
    covering = reading.subjects(asked["dataset"], asked["subject"])
    if target and not (subject or dataset or covering.exists() or rows.exists()):
        raise UsageError(
            "Nothing that is watched has that id. A dataset's id can change when it gets another name; search for it."
        )
    name = named.name if (named := subject or dataset) else None
    return page(
        request,
        "findings/list.html",
        f"Findings {'behind' if asked['subject'] else 'on'} {name}" if name else "Findings",
        form=form,
        rows=shown,
        findings=reading.items(shown),
        tab=status,
        tabs=[
            (key, label, counts[key]) for key, label in reading.STATUSES.items() if counts[key] or key != "unwatched"
        ],
        is_narrowed=any(asked[field] for field in ("severity", "rule", "only")),
        freshness=reading.freshness(covering),
        whole_chain=subject if asked["dataset"] else None,
        unwatched=dataset if subject is None else None,
        kicker="All findings" if target else None,
        parent_url=reverse("site:findings"),
    )


def watched(request: HttpRequest) -> HttpResponse:
    freshen()
    rows = paged(request, reading.subjects())
    return page(
        request,
        "findings/watched.html",
        "What is watched",
        kicker="Findings",
        parent_url=reverse("site:findings"),
        rows=rows,
        subjects=reading.watched(rows),
        may_unwatch=may(request, Permission.EDIT_ANY),
    )


def set_watch(request: HttpRequest) -> HttpResponse:
    holds, key = "stop" not in request.POST, visible(request.POST.get("dataset", ""))
    subject, listed = Subject.objects.filter(target=key).first(), Dataset.objects.filter(id=key).first()
    if (name := listed.identity if listed else subject.place.dataset if subject else None) is None:
        raise UsageError("No dataset has that id. Search for it, and try again from its page.")
    watch(actor_of(request), name.name, name.namespace, holds=holds)
    messages.success(request, f"{'Now' if holds else 'No longer'} watched: {visible(name.name)}.")
    return redirect(f"{reverse('site:findings')}?subject={key}" if holds else reverse("site:watched"))


def panel(request: HttpRequest) -> dict[str, Any]:
    freshen()
    rows = reading.findings("open")
    counts = dict(rows.order_by().values_list("rank").annotate(Count("id")))
    return {
        "open_findings": reading.items(rows[:_ON_HOME]),
        "open_counts": [(severity, counts[rank]) for rank, severity in enumerate(SEVERITIES) if rank in counts],
        "waived_count": reading.findings("waived").count(),
        "freshness": reading.freshness(reading.subjects()),
    }


def tasks(request: HttpRequest) -> list[Item]:
    """An officer is shown what is overdue for anyone."""

    def item(rows: QuerySet[Finding], noun: str, words: str, query: str) -> Item:
        number = rows.count()
        return Item(number, f"{noun}{pluralize(number)} {words}", f"{reverse('site:findings')}?only={query}")

    found = [
        item(reading.findings("open", assignees=_parties(request)), "finding", "assigned to me", "mine"),
        item(reading.findings("open").filter(target__in=my_datasets(request)), "finding", "on my datasets", "owned"),
    ]
    if may(request, Permission.APPROVE):
        found += [
            item(reading.findings(only="overdue"), "finding", "overdue", "overdue"),
            item(reading.findings(only="waiting"), "waiver", "to settle", "waiting&status=all"),
        ]
    return found


def _parties(request: HttpRequest) -> set[str]:
    return Register(ledger_size()).with_teams(getattr(request.user, "party", ""))


routes = [
    route("findings/", require_safe(listing), "findings", Rule.of(Permission.READ)),
    route("findings/watched/", require_safe(watched), "watched", Rule.of(Permission.READ)),
    route("findings/watch/", require_POST(set_watch), "watch", Rule.of(Permission.EDIT)),
]
