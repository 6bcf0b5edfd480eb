from typing import get_args
from zoneinfo import ZoneInfo

from django import forms
from django.conf import settings

from audits.reports.models import Report
from audits.reports.requests import MAX_PURPOSE
from governance.chain.measures import Kind
from governance.instants import Instant, read_moment


class RequestForm(forms.Form):
    kind = forms.TypedChoiceField(
        label="Report on a",
        choices=[(each, each.capitalize()) for each in get_args(Kind)],
        required=False,
        empty_value="dataset",
    )
    subject = forms.CharField(label="Its name", strip=False, help_text="A dataset's is the one that was sent.")
    namespace = forms.CharField(
        required=False, strip=False, help_text="Needed where a dataset's name is in more than one."
    )
    at = forms.CharField(
        label="Date",
        required=False,
        max_length=100,
        help_text="Such as 2026-09-30, which means the end of that day, or 2026-09-30T14:00. Empty means now.",
    )
    since = forms.CharField(
        label="Back to",
        required=False,
        max_length=100,
        help_text="Optional. Earlier writes are left out, and a metric's changes are looked for from then on.",
    )
    purpose = forms.CharField(required=False, max_length=MAX_PURPOSE, help_text="Printed on the first page.")
    format = forms.TypedChoiceField(
        choices=[(Report.Format.PDF.value, "Sealed PDF"), (Report.Format.JSON.value, "Evidence as JSON")],
        coerce=Report.Format,
    )

    def clean_at(self) -> Instant | None:
        return self._moment("at", end_of_day=True)

    def clean_since(self) -> Instant | None:
        return self._moment("since", end_of_day=False)

    def _moment(self, field: str, *, end_of_day: bool) -> Instant | None:
        try:
            text = self.cleaned_data[field]
            return read_moment(text, ZoneInfo(settings.TIME_ZONE), end_of_day=end_of_day) if text else None
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None
