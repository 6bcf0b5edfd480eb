from django import forms

from governance.access.permissions import Role

_ROLES = {
    Role.ADMINISTRATOR: "Administrator: manages users, tokens and connectors",
    Role.OFFICER: "Compliance officer: reads everything, assigns owners, approves, and asks for reports",
    Role.OWNER: "Data owner: reads lineage, and edits the datasets assigned to them or their team",
    Role.AUDITOR: "Auditor: sees only the reports released to them",
}


class Checkboxes(forms.CheckboxSelectMultiple):
    def __init__(self) -> None:
        super().__init__({"class": "choices"})


def roles_field(*, required: bool, initial: tuple[Role, ...] = ()) -> forms.Field:
    choices = [(role.value, label) for role, label in _ROLES.items()]
    return forms.TypedMultipleChoiceField(
        choices=choices, coerce=Role, widget=Checkboxes, required=required, initial=initial
    )
