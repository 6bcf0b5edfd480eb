"""The form that records a figure. Once it knows the metric and the publication, it also asks for the versions."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from django import forms
from msgspec.structs import replace

from governance.admin.editing import Editor, TextLine, choices
from governance.chain.cut import Cut
from governance.chain.history import Archive
from governance.chain.metric_values import AMBIGUOUS, Proposal
from governance.chain.pins import figure_profile, proposals
from governance.errors import UsageError
from governance.ledger.projector import read_facts
from governance.lineage.names import Name, key_of
from governance.provenance.amounts import read_amount
from governance.provenance.figures import Figure, Pin
from governance.provenance.metrics import all_metrics, find_figure
from governance.provenance.register import Register
from governance.stewardship.figures import read_period, read_published
from governance.stewardship.people import new_id
from governance.text import in_quotes, visible

T = TypeVar("T")

_TEXTS = ("name", "title", "metric", "unit", "filters", "published_in")
_UNKNOWN, _KEEP, _VERSION = "unknown", "keep", "version "


class FigureForm(Editor):
    def __init__(self, key: str | None, suggested: Mapping[str, Any], cut: Cut, data: Any) -> None:
        register = Register(cut.ledger_size)
        self._before = before = find_figure(register, key).value if key else None
        super().__init__(cut, data, _initial(before) if before else {"metric": suggested.get("metric")})
        metrics = [(each.name, visible(each.name)) for each in all_metrics(register)]
        self.add_fields(
            name=TextLine(required=True, help_text="Such as q3-revenue-de. Commands and the API find it by this."),
            title=TextLine(help_text="Such as “Q3 revenue for Germany”."),
            metric=choices(metrics, "Choose…", required=True),
            value=TextLine(required=True, help_text="As published, with no unit. Every digit is kept."),
            unit=TextLine(max_length=50, help_text="Empty means the metric's."),
            period=TextLine(required=True, help_text="Such as 2026-Q3, 2026-09 or 2026-07-01..2026-09-30."),
            filters=TextLine(max_length=2000, help_text="Such as country = DE."),
            published_in=TextLine(required=True, help_text="Such as the weekly report."),
            published=TextLine(
                required=True, label="Published on", help_text="Such as 2026-10-05, or better 2026-10-05T09:30."
            ),
            asked=forms.CharField(widget=forms.HiddenInput, required=False),
        )
        self.fields["reason"].required = before is not None
        self.offered: dict[str, Proposal] = {}
        self.is_proposing = False
        """The versions that it shows were not in the form that was sent, so nobody has confirmed them yet."""

        now = Cut.of()
        read_facts(now.ledger_size, lambda: self._ask_for_versions(Archive(now)))

    def _ask_for_versions(self, archive: Archive) -> None:
        before, metric = self._before, self["metric"].value() or ""
        try:
            published, day_only = self._published()
            found = proposals(archive, metric, published, day_only=day_only)
        except UsageError:
            return  # it is told once the form is checked
        stays = before is not None and (before.metric, before.published) == (metric, published)
        kept = {each.dataset: each.phrase for each in figure_profile(archive, before).pins} if before and stays else {}
        defaults = {"asked": key_of(repr((metric, published, [each.id for each in found])).encode()).hex()}
        for dataset, proposal in found.items():
            self.offered[name := f"pin-{dataset.id}"] = proposal
            self.fields[name], defaults[name] = _versions(proposal, kept.get(dataset.id))
        self.initial.update(defaults)
        if self.is_bound and self.data.get("asked") != defaults["asked"]:
            self.is_proposing, self.data = True, {key: self.data[key] for key in self.data} | defaults

    def _published(self) -> tuple[Any, bool]:
        text, before = self["published"].value() or "", self._before
        return (
            (before.published, before.day_only) if before and self._is_as_before("published") else read_published(text)
        )

    def _is_as_before(self, name: str) -> bool:
        return bool(self[name].value() == self.initial.get(name))

    def visible_fields(self) -> list[forms.BoundField]:
        return [each for each in super().visible_fields() if each.name not in self.offered]

    def tables(self) -> list[tuple[Proposal, forms.BoundField]]:
        return [(proposal, self[name]) for name, proposal in self.offered.items()]

    def clean_value(self) -> Any:
        if self._before and self._is_as_before("value"):
            return self._before.value
        return _told(lambda: read_amount(self.cleaned_data["value"]))

    def clean_period(self) -> Any:
        return _told(lambda: read_period(self.cleaned_data["period"]))

    def clean_published(self) -> Any:
        return _told(self._published)

    def figure(self) -> Figure:
        """Without its pins."""
        said = self.cleaned_data
        return Figure(
            id=self._before.id if self._before else new_id(),
            period_start=said["period"][0],
            period_end=said["period"][1],
            published=said["published"][0],
            day_only=said["published"][1],
            **{each: said[each] for each in (*_TEXTS, "value", "reason")},
        )

    def pinned(self, figure: Figure) -> Figure:
        pins = []
        for name, table in self.offered.items():
            if not (choice := self.cleaned_data[name]):
                raise UsageError(f"Choose a version of {in_quotes(table.name)}, or say that it is unknown.")
            if choice != _KEEP:
                label = None if choice == _UNKNOWN else choice.removeprefix(_VERSION)
                version = next((each for each in table.candidates if each.label == label), None)
                dataset, uuid = Name(table.namespace, table.name), version.table_uuid if version else None
                pins.append(Pin(dataset=dataset, snapshot_id=label, table_uuid=uuid))
        return replace(figure, pins=tuple(pins))


def _initial(figure: Figure) -> dict[str, Any]:
    return {each: getattr(figure, each) for each in _TEXTS} | {
        "value": f"{figure.value:f}",
        "period": f"{figure.period_start}..{figure.period_end}",
        "published": (figure.published.date() if figure.day_only else figure.published).isoformat(),
    }


def _versions(table: Proposal, recorded: str | None) -> tuple[forms.Field, str]:
    """The field, and its first choice. Where the day of publication leaves a doubt, nothing is chosen."""
    options = [(_KEEP, f"As recorded: {visible(recorded)}")] if recorded else []
    options += [
        (_VERSION + each.label, visible(each.phrase) + " (current at publication)" * (each is table.proposed))
        for each in table.candidates
    ]
    options.append((_UNKNOWN, "Unknown"))
    note = AMBIGUOUS * table.ambiguous if table.proposed else "No version from before publication is on record."
    return choices(options, "Choose…", help_text=note), "" if table.ambiguous and not recorded else options[0][0]


def _told(read: Callable[[], T]) -> T:
    try:
        return read()
    except UsageError as error:
        raise forms.ValidationError(str(error)) from None
