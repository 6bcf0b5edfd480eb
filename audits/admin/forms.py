from zoneinfo import ZoneInfo

from django import forms
from django.conf import settings

from audits.reports.models import Report
from audits.reports.requests import MAX_PURPOSE
from governance.instants import Instant, read_moment


class RequestForm(forms.Form):
    subject = forms.CharField(label="Dataset", strip=False, help_text="Its name, as it was sent.")
    namespace = forms.CharField(required=False, strip=False, help_text="Needed where the name is in more than one.")
    at = forms.CharField(
        label="Date",
        required=False,
        max_length=100,
        help_text="Such as 2026-09-30, which means the end of that day, or 2026-09-30T14:00. Empty means now.",
    )
    purpose = forms.CharField(required=False, max_length=MAX_PURPOSE, help_text="Printed on the first page.")
    format = forms.TypedChoiceField(
        choices=[(Report.Format.PDF.value, "Sealed PDF"), (Report.Format.JSON.value, "Evidence as JSON")],
        coerce=Report.Format,
    )

    def clean_at(self) -> Instant | None:
        try:
            text = self.cleaned_data["at"]
            return read_moment(text, ZoneInfo(settings.TIME_ZONE), end_of_day=True) if text else None
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None
