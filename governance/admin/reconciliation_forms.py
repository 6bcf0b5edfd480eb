"""The forms for one step or one reason. Each gives back the whole plan with its change."""

import hashlib
from typing import Any, TypeVar

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import Http404, QueryDict
from msgspec.structs import asdict, replace

from governance.admin.editing import Editor, TextArea, TextLine, choices
from governance.admin.shown import when
from governance.chain.cut import Cut
from governance.lineage.names import Name, key_of
from governance.provenance.amounts import read_amount
from governance.reconciling.acts import LATEST, Closing, Plan, Quantity, Reason, Step
from governance.reconciling.checking import MAX_LABEL
from governance.reconciling.reading import Worksheet
from governance.text import visible

T = TypeVar("T")

_TOLERANCE = "How much of the difference may stay unexplained, in the same unit."


def datasets_of(sheet: Worksheet) -> dict[str, Name]:
    return {each.id: each.name_at(sheet.archive.cut.at) for each in sheet.reach.datasets}


def dataset_field(sheet: Worksheet) -> forms.ChoiceField:
    names = sorted(datasets_of(sheet).items(), key=lambda each: each[1].name)
    return choices(((key, visible(f"{name.name} ({name.namespace})")) for key, name in names), "…", required=True)


def with_upload(data: QueryDict | None, upload: "UploadedFile[bytes] | None") -> QueryDict | None:
    """A browser forgets its file when a form is refused, so the digest and the name travel on in the form."""
    if data is None or upload is None:
        return data
    digest, data = hashlib.sha256(), data.copy()
    for chunk in upload.chunks():
        digest.update(chunk)
    data["uploaded"] = f"{digest.hexdigest()} {upload.name}"
    return data


def _item(items: tuple[T, ...], number: int) -> T:
    if not 1 <= number <= len(items):
        raise Http404
    return items[number - 1]


class PlanForm(Editor):
    def __init__(self, cut: Cut, data: Any, sheet: Worksheet, initial: dict[str, Any]) -> None:
        super().__init__(cut, data, initial)
        self.sheet, self.plan = sheet, sheet.plan
        self.fields["reason"] = TextArea(
            2,
            label="Why you change it",
            max_length=2000,
            help_text="Needed to change or remove something, and not to add it.",
        )

    def changed_plan(self) -> Plan:
        raise NotImplementedError

    def number(self, field: str) -> str | None:
        """What is already on record is not read again, since a typed 1.250 could mean two things."""
        text: str = self.cleaned_data[field]
        return (f"{read_amount(text):f}" if text and field in self.changed_data else text) or None


class ClosingForm(PlanForm):
    def __init__(self, cut: Cut, data: Any, sheet: Worksheet) -> None:
        super().__init__(cut, data, sheet, {"tolerance": sheet.plan.published.tolerance})
        self.add_fields(tolerance=TextLine(help_text=_TOLERANCE))

    def changed_plan(self) -> Plan:
        return replace(self.plan, published=replace(self.plan.published, tolerance=self.number("tolerance") or "0"))


class _QuantityForm(PlanForm):
    def __init__(self, cut: Cut, data: Any, sheet: Worksheet, was: Step | Reason | None, advice: str) -> None:
        super().__init__(cut, data, sheet, asdict(was) if was else {})
        self.was: Quantity = was or Quantity()
        several = {name: each for name, each in sheet.reach.by_name.items() if len(each) > 1}
        self._tables = {f"snapshot-{key_of(name.encode()).hex()[:16]}": name for name in several}
        chosen = {name.lower(): snapshot for name, snapshot in self.was.snapshots.items()}
        self.initial = {**self.initial, **{field: chosen.get(name, "") for field, name in self._tables.items()}}
        snapshots = {
            field: choices(
                [
                    (LATEST, "The latest that the chain read"),
                    *(
                        (each.source.snapshot, f"{each.source.snapshot}, {when(each.version.time)}")
                        for each in reversed(several[name])
                    ),
                ],
                "The SQL doesn't read it",
                label=f"Snapshot of {visible(name)}",
            )
            for field, name in self._tables.items()
        }
        tables = ", ".join(map(visible, sheet.reach.by_name)) or "none, because no catalog holds one of the chain's"
        sent = (data or {}).get("uploaded", "").partition(" ")[2]
        now = f"{sent}, as you sent it" if sent else f"{self.was.file_name}, until you change the amount"
        kept = f" Now: {visible(now)}." * bool(sent or self.was.file_sha256)
        removal = "Remove this step" if isinstance(was, Step) else "Remove this reason"
        self.add_fields(
            amount=TextLine(help_text=f"{advice} Leave it empty to have Custody run the SQL."),
            sql=TextArea(
                5, label="SQL", help_text=f"One SELECT of one count or sum. The tables that it may read: {tables}."
            ),
            **snapshots,
            file=forms.FileField(
                label="Supporting file",
                required=False,
                help_text=f"For a typed amount. Only its name and SHA-256 are kept.{kept}",
            ),
            uploaded=TextLine(widget=forms.HiddenInput),
            **({"remove": forms.BooleanField(label=removal, required=False)} if was else {}),
        )

    def quantity(self) -> dict[str, Any]:
        said, amount = self.cleaned_data, self.number("amount")
        file = (self.was.file_name, self.was.file_sha256) if amount == self.was.amount else ("", "")
        if said["uploaded"] and (amount is not None or said["file"]):
            digest, _, name = said["uploaded"].partition(" ")
            file = (name, digest)
        snapshots = {name: said[field] for field, name in self._tables.items() if said[field] and amount is None}
        return {
            "label": said["label"],
            "amount": amount,
            "sql": said["sql"],
            "snapshots": snapshots,
            "file_name": file[0],
            "file_sha256": file[1],
        }


class StepForm(_QuantityForm):
    def __init__(self, cut: Cut, data: Any, sheet: Worksheet, number: int | None) -> None:
        self._step = None if number is None else _item(sheet.plan.steps, number)
        super().__init__(cut, data, sheet, self._step, "The value at this step.")
        self._others = [each for place, each in enumerate(sheet.plan.steps, 1) if place != number]
        found = sheet.reach.find(self._step.dataset, self._step.namespace) if self._step else None
        first = {"unit": sheet.figure.value.unit, "tolerance": "0"}
        self.initial = {
            **first,
            **self.initial,
            "dataset": found.id if found else "",
            "place": number or len(self._others) + 1,
        }
        self.add_fields(
            label=TextLine(required=True, max_length=MAX_LABEL),
            dataset=dataset_field(sheet),
            place=forms.IntegerField(
                min_value=1, max_value=len(self._others) + 1, help_text="Steps run from the source to the figure."
            ),
            unit=TextLine(
                max_length=50,
                help_text="Such as USD, or rows. A step is compared with the last one before it in its unit.",
            ),
            tolerance=TextLine(help_text=_TOLERANCE),
        )

    def changed_plan(self) -> Plan:
        said, steps = self.cleaned_data, list(self._others)
        if not said.get("remove"):
            name = datasets_of(self.sheet)[said["dataset"]]
            step = Step(
                **self.quantity(),
                dataset=name.name,
                namespace=name.namespace,
                unit=said["unit"],
                tolerance=self.number("tolerance") or "0",
                reasons=self._step.reasons if self._step else (),
            )
            steps.insert(said["place"] - 1, step)
        return replace(self.plan, steps=tuple(steps))


class ReasonForm(_QuantityForm):
    """Of the published value where there is no `step`."""

    def __init__(self, cut: Cut, data: Any, sheet: Worksheet, step: int | None, number: int | None) -> None:
        self._owner: Step | Closing = sheet.plan.published if step is None else _item(sheet.plan.steps, step)
        self._step, self._number = step, number or len(self._owner.reasons) + 1
        was = None if number is None else _item(self._owner.reasons, number)
        super().__init__(cut, data, sheet, was, "How much it changes the value: negative for what is taken away.")
        self.add_fields(
            label=TextLine(required=True, max_length=MAX_LABEL, help_text="Such as “Cancelled orders are left out”.")
        )

    def changed_plan(self) -> Plan:
        reasons, steps = list(self._owner.reasons), list(self.plan.steps)
        reasons[self._number - 1 : self._number] = (
            [] if self.cleaned_data.get("remove") else [Reason(**self.quantity())]
        )
        if self._step is None:
            return replace(self.plan, published=replace(self.plan.published, reasons=tuple(reasons)))
        steps[self._step - 1] = replace(steps[self._step - 1], reasons=tuple(reasons))
        return replace(self.plan, steps=tuple(steps))
