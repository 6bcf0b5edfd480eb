"""A figure's reconciliation under a cut."""

from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile

from governance.chain.graph import Graph
from governance.chain.history import Archive
from governance.errors import UsageError
from governance.instants import moment_of
from governance.provenance.acts import Hand
from governance.provenance.conclusions import conclusions_in
from governance.provenance.figures import Figure
from governance.provenance.register import Registered
from governance.reconciling.acts import COMPUTED, DESCRIBED, Computed, Described, Plan, Quantity, Reason, Step
from governance.reconciling.comparing import compared
from governance.reconciling.reach import Reach, Readable
from governance.reconciling.values import Comparison, Explanation, Outcome, Reconciliation, Scanned, Value
from governance.reconciling.wording import unreadable

PUBLISHED = "As published"


class Worksheet:
    """All that is on record about one figure's reconciliation."""

    def __init__(self, archive: Archive, figure: Registered[Figure], graph: Graph) -> None:
        self.archive, self.figure, self.reach = archive, figure, Reach(archive, graph)
        self.versions = archive.register.about(DESCRIBED, figure.value.id, Described)
        self.plan = self.versions[-1].value.plan if self.versions else Plan(steps=())
        self._computed = archive.register.about(COMPUTED, figure.value.id, Computed)

    def sources(self, quantity: Quantity) -> list[Readable]:
        """What its SQL reads in the chain as it is now. Raises UsageError."""
        if earlier := next((each.value for each in self._computed if each.value.sql == quantity.sql), None):
            # Not read anew, so that a later version's stricter reading can't take an old result away.
            return [
                self.reach.choose((each.schema, each.name), quantity.snapshots, each.uuid) for each in earlier.inputs
            ]
        return self.reach.sources(quantity)

    def results(self, quantity: Quantity) -> list[Registered[Computed]]:
        """Only those for this very SQL, on these very snapshots."""
        wanted = [(each.version.table_uuid, each.version.snapshot_id) for each in self.sources(quantity)]
        same = (each for each in self._computed if each.value.sql == quantity.sql)
        return [each for each in same if [(read.uuid, read.snapshot) for read in each.value.inputs] == wanted]

    @cached_property
    def reconciliation(self) -> Reconciliation | None:
        if not self.plan.steps:
            return None
        latest, register = self.versions[-1], self.archive.register
        own = (self._step(number, each) for number, each in enumerate(self.plan.steps, 1))
        steps, (who, naming) = tuple(compared([*own, self._published()])), register.name_of(latest.value.by)
        notes = (
            each
            for dataset in self.reach.datasets
            for each in conclusions_in(self.archive.history(dataset).notes, register)
        )
        return Reconciliation(
            steps=steps,
            first_unexplained=next((each.number for each in steps if each.status == "unexplained"), None),
            expired=tuple(dict.fromkeys(each.version for each in self._needed() if each.version.expired)),
            conclusions=tuple(each for each in notes if each.figure == self.figure.value.name),
            by=who,
            recorded=moment_of(latest.recorded_at),
            reason=latest.value.reason,
            revisions=len(self.versions),
            entries=tuple(sorted({*naming, *(each.entry for each in self.versions)})),
        )

    def _needed(self) -> Iterator[Readable]:
        yield from (each for each in self.reach.tables if each.version.pinned)
        for _, quantity in self.plan.quantities():
            try:
                yield from self.sources(quantity) if quantity.amount is None else ()
            except UsageError:
                continue  # its value says why

    def _step(self, number: int, step: Step) -> Comparison:
        dataset = self.reach.find(step.dataset, step.namespace)
        gone = Value(amount=None, sql=step.sql, missing="Its dataset is not in the chain that was followed.")
        return Comparison(
            number=number,
            label=step.label,
            dataset=dataset.id if dataset else None,
            dataset_name=step.dataset,
            unit=step.unit,
            value=self._value(step) if dataset else gone,
            tolerance=step.tolerance,
            reasons=self._reasons(step.reasons),
        )

    def _published(self) -> Comparison:
        figure, closing = self.figure, self.plan.published
        who, naming = self.archive.register.name_of(figure.value.by or Hand(actor=figure.actor))
        value = Value(
            amount=f"{figure.value.value:f}",
            basis="declared",
            by=who,
            time=moment_of(figure.recorded_at),
            entries=tuple(sorted({figure.entry, *naming})),
        )
        return Comparison(
            number=len(self.plan.steps) + 1,
            label=PUBLISHED,
            dataset=None,
            dataset_name=figure.value.published_in,
            unit=figure.value.unit,
            value=value,
            tolerance=closing.tolerance,
            reasons=self._reasons(closing.reasons),
        )

    def _reasons(self, reasons: tuple[Reason, ...]) -> tuple[Explanation, ...]:
        return tuple(Explanation(label=each.label, value=self._value(each)) for each in reasons)

    def _value(self, quantity: Quantity) -> Value:
        if quantity.amount is not None:
            return self._declared(quantity)
        try:
            tables, results = self.sources(quantity), self.results(quantity)
        except UsageError as error:
            return Value(amount=None, sql=quantity.sql, missing=str(error))
        if not results:
            gone = next((each.version for each in tables if each.version.expired), None)
            why = unreadable(gone) if gone else "This SQL has not been run on these snapshots."
            return Value(amount=None, sql=quantity.sql, missing=why)
        outcomes, latest = tuple(map(self._outcome, results)), results[-1].value
        by_result = next((each for each in results if each.value.amount != latest.amount), None)
        found = by_result or next((each for each in self._computed if _met_other_files(each.value, latest)), None)
        other = self._outcome(found) if found else None
        return Value(
            amount=latest.amount,
            basis="observed",
            by=outcomes[-1].by,
            time=outcomes[-1].time,
            sql=quantity.sql,
            computations=outcomes,
            contradicted_by=other,
            changed="result" if by_result else "files" if other else None,
            entries=tuple(sorted({entry for each in (*outcomes, other) if each for entry in each.entries})),
        )

    def _declared(self, quantity: Quantity) -> Value:
        """It is the word of whoever first entered it, not of whoever last saved the steps."""

        def holds_it(version: Registered[Described]) -> bool:
            return any(_claim(each) == _claim(quantity) for _, each in version.value.plan.quantities())

        *_, first = takewhile(holds_it, reversed(self.versions))
        who, naming = self.archive.register.name_of(first.value.by)
        return Value(
            amount=quantity.amount,
            basis="declared",
            by=who,
            time=moment_of(first.recorded_at),
            sql=quantity.sql,
            file_name=quantity.file_name,
            file_sha256=quantity.file_sha256,
            entries=tuple(sorted({first.entry, *naming})),
        )

    def _outcome(self, result: Registered[Computed]) -> Outcome:
        who, naming = self.archive.register.name_of(result.value.by)
        scanned = (
            Scanned(
                table=f"{each.schema}.{each.name}",
                snapshot_id=each.snapshot,
                files=each.files,
                files_sha256=each.files_sha256,
            )
            for each in result.value.inputs
        )
        return Outcome(
            amount=result.value.amount,
            time=moment_of(result.recorded_at),
            by=who,
            engine=result.value.engine,
            scanned=tuple(scanned),
            entries=tuple(sorted({result.entry, *naming})),
        )


def _met_other_files(one: Computed, other: Computed) -> bool:
    digests = {(each.uuid, each.snapshot): each.files_sha256 for each in other.inputs}
    return any(digests.get((each.uuid, each.snapshot)) not in (None, each.files_sha256) for each in one.inputs)


def _claim(quantity: Quantity) -> tuple[object, ...]:
    about = (quantity.dataset, quantity.unit) if isinstance(quantity, Step) else getattr(quantity, "label", "")
    return about, quantity.amount, quantity.sql, quantity.file_sha256
