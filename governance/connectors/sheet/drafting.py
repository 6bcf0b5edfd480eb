"""From a register's rows to the changes that it asks for, with every problem at its row and column."""

import difflib
from collections.abc import Iterator
from datetime import tzinfo

from msgspec.structs import replace

from governance.access.permissions import Permission, denial
from governance.chain.history import Archive, History
from governance.connectors.sheet.directory import Directory
from governance.connectors.sheet.histories import Reconciler
from governance.connectors.sheet.naming import Subject
from governance.connectors.sheet.results import NewPerson, Place, Result, Unknown
from governance.connectors.sheet.sayings import Interpreter, Saying
from governance.errors import DeniedError, UsageError
from governance.ledger.append import Actor
from governance.provenance.acts import AnyStatement, Assignment, Creation, Label, Party
from governance.provenance.decisions import Decisions
from governance.stewardship.changes import Change
from governance.stewardship.checking import Checker, category_fits
from governance.stewardship.deciding import checked_name
from governance.stewardship.recording import checked_text
from governance.stewardship.rights import Rights
from governance.stewardship.sorting import sort_out
from governance.text import in_quotes

_MOST_SEARCHES = 100


class Drafter:
    """Rights are looked at here only to name the row. `decide` is what enforces them."""

    def __init__(self, actor: Actor, archive: Archive, zone: tzinfo, result: Result) -> None:
        self._archive, self._result, self._rights = archive, result, Rights(actor, archive)
        self._directory = Directory(archive.register)
        self._interpreter = Interpreter(self._directory, zone, result)
        self._reconciler = Reconciler(archive.cut.at, result)
        self._unknown_columns = 0
        self.changes: list[Change] = []
        self.new_parties: dict[str, Party] = {}
        self.places: dict[int, Place] = {}
        """By the identity of each statement."""

    def draft(self, subjects: list[Subject]) -> None:
        for each in subjects:
            self._add(each)
        for number, person in enumerate(self._result.new_people[:_MOST_SEARCHES]):
            self._result.new_people[number] = replace(person, near=self._directory.near_parties(person.name))
        self._result.notes += [
            f"“{field}” was ignored on columns' rows. Only a dataset has it: give it on a row with no column."
            for field in sorted(self._reconciler.about_columns)
        ]

    def _add(self, subject: Subject) -> None:
        history = self._archive.history(subject.dataset) if subject.dataset else None
        sayings = list(self._with_columns(subject, [s for row in subject.rows for s in self._interpreter.sayings(row)]))
        column_rows = sum("column" in row.cells for row in subject.rows)
        sayings = list(
            self._reconciler.reconciled(sayings, column_rows, history.decisions if history else Decisions(()))
        )
        if (history and not sayings) or not self._is_allowed(subject, history, sayings):
            return
        statements: list[AnyStatement] = [] if history else [Creation()]
        for each in sayings:
            statements.append(said := each.statement)
            self.places[id(said)] = each.row.place(_doubtful_field(each))
            person = self._directory.added.get(said.party or "") if isinstance(said, Assignment) else None
            if person and person.id not in self.new_parties:
                self.new_parties[person.id] = person
                self._result.new_people.append(NewPerson(place=each.place, name=person.name, near=()))
        self.changes.append(Change(subject.name, statements, any_name=True))

    def _with_columns(self, subject: Subject, sayings: list[Saying]) -> Iterator[Saying]:
        """With each column in one spelling, so that two rows about it are seen to be."""
        checker = Checker(self._archive, subject.dataset, (), {}) if subject.dataset and sayings else None
        spellings: dict[str, str] = {}
        for each in sayings:
            if not isinstance(label := each.statement, Label) or label.column is None:
                yield each
                continue
            try:
                if checker is None:
                    given = checked_text("The column's name", label.column, most=2000, required=True)
                    column: str | None = spellings.setdefault(given.casefold(), given)
                else:
                    if checker.lacks(label.column):
                        self._note_unknown(subject, each, label.column, checker.columns)
                    column = checker.column(label.column, True)
            except UsageError as error:
                self._result.refuse(each.row.place("column"), str(error))
            else:
                yield each._replace(statement=replace(label, column=column))

    def _note_unknown(self, subject: Subject, saying: Saying, column: str, known: list[str]) -> None:
        self._unknown_columns += 1
        near = difflib.get_close_matches(column[:200], known[:2000]) if self._unknown_columns <= _MOST_SEARCHES else []
        (namespace, name), place = subject.name, saying.row.place("column")
        self._result.unknown.append(
            Unknown(place=place, namespace=namespace, dataset=name, column=column, near=tuple(near))
        )

    def _is_allowed(self, subject: Subject, history: History | None, sayings: list[Saying]) -> bool:
        rights, name, refuse = self._rights, subject.name, self._result.refuse
        try:
            if history:
                rights.require_edit(history.dataset, rights.editable_name(history.dataset, name) or name)
            elif name.namespace:
                checked_name(name)
            else:
                raise UsageError(f"No dataset is called {in_quotes(name.name)}, and a new one needs a namespace.")
        except (DeniedError, UsageError) as error:
            row = sayings[0].row if history else subject.rows[0]
            refuse(row.place("dataset"), str(error), denied=isinstance(error, DeniedError))
            return False
        if Permission.ASSIGN in rights.permissions:
            return True
        assigning = [each for each in sayings if isinstance(each.statement, Assignment)]
        if history:
            fresh = sort_out(history, (each.statement for each in assigning), self._archive.cut.at).free
            assigning = [each for each in assigning if each.statement in fresh]
        for each in assigning:
            refuse(each.place, denial(Permission.ASSIGN), denied=True)
        return not assigning


def _doubtful_field(saying: Saying) -> str:
    """The cell to point at, should the statement be refused."""
    if isinstance(label := saying.statement, Label) and label.level:
        if not category_fits(label.category, label.level):
            return "category"
        if label.level == "none" and label.pseudonymised == "yes":
            return "pseudonymised"
    return saying.field
