from typing import Any

from django import forms

from governance.current.models import Party


def _words(label: str, help_text: str = "", *, required: bool = True) -> forms.CharField:
    return forms.CharField(label=label, help_text=help_text, required=required, widget=forms.Textarea({"rows": 4}))


def _day(label: str, help_text: str = "", *, required: bool = True) -> forms.DateField:
    widget = forms.DateInput({"type": "date"})
    return forms.DateField(
        input_formats=["%Y-%m-%d"], label=label, help_text=help_text, required=required, widget=widget
    )


def _parties() -> list[tuple[str, str]]:
    return [("", "Nobody"), *Party.objects.filter(has_left=False).order_by("name").values_list("id", "name")]


class CommentForm(forms.Form):
    text = _words("Add a comment")


class AssignForm(forms.Form):
    assignee = forms.ChoiceField(choices=_parties, required=False)
    due = _day("Due by", "Reports print the assignee and this date.", required=False)


class ResponseForm(forms.Form):
    text = _words("Response", "Reports print it, with your name. Empty it to withdraw it.", required=False)


class WaiverForm(forms.Form):
    seen = forms.CharField(widget=forms.HiddenInput)
    reason = _words("Reason", "Why this can be accepted. Reports print it.")
    until = _day("Last day", "The finding opens again after it.")
    later_cases = forms.BooleanField(
        label="Later cases too", required=False, help_text="Otherwise, a new case opens the finding again."
    )

    def __init__(self, *args: Any, is_low: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not is_low:
            del self.fields["later_cases"]


class VerdictForm(forms.Form):
    reason = _words("Reason")

    def __init__(self, *args: Any, approves: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if approves:
            self.fields["reason"] = _words("Note", "Optional. Reports print it.", required=False)
