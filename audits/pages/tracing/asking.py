"""The query that the lineage and impact pages share. It is sent by GET, so that an answer has an address."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import Any, get_args
from zoneinfo import ZoneInfo

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse

from audits.pages.base import page
from audits.tracing.questions import About
from audits.tracing.values import Direction
from governance.chain.measures import Kind
from governance.errors import UnknownSubjectError, UsageError
from governance.instants import Instant, moment_of, now, read_moment


class _Name(forms.Field):
    """Any text, just as it came."""

    def to_python(self, value: Any) -> str | None:
        return value or None


class TracingForm(forms.Form):
    kind = forms.TypedChoiceField(
        choices=[(each, each.capitalize()) for each in get_args(Kind)], required=False, empty_value="dataset"
    )
    subject = _Name(label="Name")
    namespace = _Name(required=False)
    at = forms.CharField(label="Date", required=False, max_length=100)
    column = _Name(required=False)
    version = _Name(required=False)
    direction = forms.TypedChoiceField(
        choices=[(each, each) for each in get_args(Direction)], required=False, empty_value="both"
    )

    def clean_at(self) -> Instant | None:
        try:
            text = self.cleaned_data["at"]
            return read_moment(text, ZoneInfo(settings.TIME_ZONE), end_of_day=True) if text else None
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None

    @property
    def about(self) -> About:
        asked = self.cleaned_data
        namespace = asked["namespace"] if asked["kind"] == "dataset" else None
        return About(asked["kind"], asked["subject"], namespace, asked["at"])


def asking(request: HttpRequest, title: str, respond: Callable[[TracingForm], HttpResponse]) -> HttpResponse:
    """Where there is no answer, the form is shown with the reason."""
    form, status = TracingForm(request.GET if "subject" in request.GET else None), 400
    if form.is_valid():
        try:
            return respond(form)
        except UsageError as error:
            form.add_error(None, str(error).replace("with --namespace", "in the namespace"))
            status = 404 if isinstance(error, UnknownSubjectError) else 400
    return page(request, "tracing/ask.html", title, status if form.is_bound else 200, form=form)


def dating(form: TracingForm) -> dict[str, Any]:
    """For the date control of `tracing/base.html`."""
    zone, at, present = ZoneInfo(settings.TIME_ZONE), form.cleaned_data["at"], now()
    today, typed = moment_of(present).astimezone(zone).date(), form.data.get("at", "").strip()
    is_past = at is not None and at < present
    try:
        moment = moment_of(at if is_past else present).astimezone(zone)
    except OverflowError:
        raise UsageError("That date is too early.") from None
    day = moment.date()
    is_day = not typed or (len(typed) == len(day.isoformat()) and typed.count("-") == 2 and "W" not in typed)
    named = f"{day.day} {day:%B %Y}"
    return {
        "typed_date": typed,
        "is_day": is_day,
        "is_past": is_past,
        "is_future": at is not None and not is_past and typed != today.isoformat(),
        "moment": f"the end of {named} ({zone})" if is_day and is_past else f"{named}, {moment:%H:%M:%S} ({zone})",
        "day_before": (day - timedelta(days=1)).isoformat() if day > date.min else None,
        "day_after": (day + timedelta(days=1)).isoformat() if day < today else None,
    }
