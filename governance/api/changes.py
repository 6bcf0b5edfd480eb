"""Changing datasets: one or many, all or nothing."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta
from rest_framework.exceptions import ValidationError
from rest_framework.views import APIView

from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.api.operations import operation
from governance.api.outcomes import ChangeOutcome, told
from governance.api.shapes import DatasetName, Reasoned, Sent, Start, moment, one_of
from governance.ledger.append import Actor
from governance.provenance import acts, vocabulary
from governance.provenance.values import Level
from governance.stewardship.changes import Change, InvalidChangesError
from governance.stewardship.deciding import decide
from governance.text import in_quotes

MAX_DATASETS = 5000
MAX_LABELS = 20_000
_MOST_OF_A_KIND = Meta(max_length=1000)
_MOST_PROBLEMS = 100


class Dated(Sent, frozen=True, kw_only=True):
    since: Start | None = None


class OwnerChange(Dated, frozen=True, kw_only=True):
    """`party` is the id of a person or a team. Null withdraws the assignment."""

    role: vocabulary.OwnerRole = "accountable"
    party: str | None


class LabelChange(Dated, frozen=True, kw_only=True):
    """A null `column` is the whole dataset, and a null `level` withdraws the label.

    The last three keep what is in force where they are left out, and the empty string clears them.
    """

    column: str | None
    level: Level | None
    category: Annotated[str, one_of("", *vocabulary.CATEGORIES)] | None = None
    confidentiality: Annotated[str, one_of("", *vocabulary.CONFIDENTIALITIES)] | None = None
    pseudonymised: bool | Literal[""] | None = None

    @property
    def statement(self) -> acts.Label:
        answers: dict[object, str] = {True: "yes", False: "no", "": ""}
        return acts.Label(
            column=self.column,
            level=self.level,
            category=self.category,
            confidentiality=self.confidentiality,
            pseudonymised=answers.get(self.pseudonymised),
            since=moment(self.since),
        )


class DetailChange(Dated, frozen=True, kw_only=True):
    """Empty text withdraws it. For `source_system`, the text is the system's id."""

    field: vocabulary.DetailField
    text: str


class InputsChange(Dated, frozen=True, kw_only=True):
    """All of the inputs that are entered by hand. With no `since`, it corrects the list before it."""

    datasets: Annotated[tuple[DatasetName, ...], _MOST_OF_A_KIND]


class AliasChange(DatasetName, frozen=True, kw_only=True):
    """Whether this other name is the same dataset. Null leaves the matter to producers' symlinks again."""

    same: bool | None


class AccountingChange(Sent, frozen=True, kw_only=True):
    """You answer for a snapshot that no run does; the request's `reason` says what it was. False takes that back."""

    snapshot_id: str
    holds: bool = True


class DatasetChange(DatasetName, frozen=True, kw_only=True):
    """`create` enters a dataset that no tool has named. `confirm` says that its labels are still right."""

    create: bool = False
    owners: Annotated[tuple[OwnerChange, ...], _MOST_OF_A_KIND] = ()
    labels: Annotated[tuple[LabelChange, ...], Meta(max_length=MAX_LABELS)] = ()
    details: Annotated[tuple[DetailChange, ...], _MOST_OF_A_KIND] = ()
    inputs: InputsChange | None = None
    aliases: Annotated[tuple[AliasChange, ...], _MOST_OF_A_KIND] = ()
    confirm: bool = False
    account_for: Annotated[tuple[AccountingChange, ...], _MOST_OF_A_KIND] = ()

    def statements(self) -> Iterator[tuple[str, acts.AnyStatement]]:
        """Each with the field that it came from."""
        if self.create:
            yield "create", acts.Creation()
        for number, owner in enumerate(self.owners):
            yield f"owners[{number}]", acts.Assignment(role=owner.role, party=owner.party, since=moment(owner.since))
        for number, label in enumerate(self.labels):
            yield f"labels[{number}]", label.statement
        for number, detail in enumerate(self.details):
            yield f"details[{number}]", acts.Detail(field=detail.field, text=detail.text, since=moment(detail.since))
        if inputs := self.inputs:
            yield "inputs", acts.Inputs(datasets=tuple(e.identity for e in inputs.datasets), since=moment(inputs.since))
        for number, alias in enumerate(self.aliases):
            yield f"aliases[{number}]", acts.Alias(other=alias.identity, same=alias.same)
        for number, each in enumerate(self.account_for):
            yield f"account_for[{number}]", acts.Accounting(snapshot=each.snapshot_id, holds=each.holds)
        if self.confirm:
            yield "confirm", acts.Confirmation()


class DatasetChanges(Reasoned, frozen=True, kw_only=True):
    """`new_columns` allows labels on columns that a dataset's schema lacks."""

    changes: Annotated[tuple[DatasetChange, ...], Meta(min_length=1, max_length=MAX_DATASETS)]
    new_columns: bool = False
    dry_run: bool = False


class ChangesView(APIView):
    rule = Rule.of(Permission.EDIT)

    @operation("change_datasets", 200, 202)
    def post(self, actor: Actor, body: DatasetChanges) -> ChangeOutcome:
        """Record all of the changes or none. Those that need approval wait, as one request."""
        changes = []
        fields: dict[object, str] = {}
        for number, each in enumerate(body.changes):
            said = dict(each.statements())
            changes.append(Change(each.identity, list(said.values())))
            fields.setdefault(each.identity, f"changes[{number}].name")
            fields.update((id(statement), f"changes[{number}].{field}") for field, statement in said.items())
        try:
            outcome = decide(
                actor, changes, reason=body.reason, seen=body.seen, new_columns=body.new_columns, dry_run=body.dry_run
            )
        except InvalidChangesError as error:
            problems = {
                fields.get(id(statement), fields[dataset]): [f"{in_quotes(dataset.name)}: {message}"]
                for dataset, statement, message in error.problems[:_MOST_PROBLEMS]
            }
            raise ValidationError(problems) from None
        return told(outcome, dry_run=body.dry_run)
