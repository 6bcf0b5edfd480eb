from typing import Any
from uuid import uuid4

from django import forms

from audits.handover import releases


class LinkForm(forms.Form):
    once = forms.UUIDField(widget=forms.HiddenInput, initial=uuid4, required=False)
    recipient = forms.CharField(
        max_length=releases.MAX_RECIPIENT, help_text="An office or a person. The ledger and the cover letter name them."
    )
    email = forms.EmailField(label="E-mail", required=False, max_length=releases.MAX_EMAIL)
    days = forms.IntegerField(
        label="Days until it expires", min_value=1, max_value=releases.MOST_DAYS, initial=releases.DEFAULT_DAYS
    )


class AuditorForm(forms.Form):
    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.names = list(releases.auditors().values_list("username", flat=True))
        self.fields["auditor"] = forms.ChoiceField(choices=[("", "…"), *((each, each) for each in self.names)])
