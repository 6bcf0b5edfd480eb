"""Making one history of each topic out of all that a dataset's rows say."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import replace

from governance.connectors.sheet.fields import PROSE, QUALIFIERS
from governance.connectors.sheet.results import Result
from governance.connectors.sheet.sayings import Saying
from governance.instants import Instant, instant_of
from governance.provenance.acts import Label, Topic
from governance.provenance.decisions import Decisions
from governance.stewardship.checking import category_fits
from governance.text import in_quotes


class Reconciler:
    def __init__(self, now: Instant, result: Result) -> None:
        self._now, self._result = now, result
        self.about_columns: set[str] = set()
        """The fields of prose that was left out because it describes a column."""

    def reconciled(self, sayings: list[Saying], column_rows: int, decisions: Decisions) -> Iterator[Saying]:
        topics: dict[Topic, list[Saying]] = defaultdict(list)
        for each in sorted(sayings, key=self._start):
            topics[each.statement.topic].append(each)
        for series in topics.values():
            if isinstance(series[0].statement, Label):
                yield from self._completed(self._one_a_date(series), decisions)
            else:
                series = self._one_a_date(self._about_dataset(series, column_rows))
                yield from (next(run) for _, run in groupby(series, _value))

    def _start(self, saying: Saying) -> Instant:
        return instant_of(saying.statement.since) if saying.statement.since else self._now

    def _about_dataset(self, series: list[Saying], column_rows: int) -> list[Saying]:
        """Teams fill an owner down a table's rows. But a column has no owner or description of its own."""
        own = [each for each in series if "column" not in each.row.cells]
        filled = [each for each in series if "column" in each.row.cells]
        stated = set(map(_value, own))
        others = [each for each in filled if _value(each) not in stated]
        if series[0].field in PROSE:
            if not own and len(filled) == column_rows > 1 and len(set(map(_value, filled))) == 1:
                return filled
            self.about_columns.update(each.field for each in others[:1])
            return own
        if own:
            model, differing = own[-1], others
        else:
            latest = list({each.row.cells["column"]: each for each in filled}.values())
            model, differing = latest[0], [each for each in latest if _value(each) != _value(latest[0])]
        for each in differing:
            self._contradiction(each, model, f". A dataset has one {each.field} at a time, and a column has none")
        return own or ([] if differing else filled)

    def _one_a_date(self, series: list[Saying]) -> list[Saying]:
        found = []
        for _, (first, *others) in groupby(series, self._start):
            for other in others:
                if merged := _merged(first, other):
                    first = merged
                else:
                    self._contradiction(other, first, " for the same date")
            found.append(first)
        return found

    def _completed(self, series: list[Saying], decisions: Decisions) -> Iterator[Saying]:
        """An empty cell keeps what held before its row. Left alone, it would take today's value back in time."""
        carried: dict[str, str] = {}
        for each in series:
            label = each.statement
            if isinstance(label, Label) and label.level and len(series) > 1:
                standing = decisions.standing(label.topic, self._start(each))
                then = {field: getattr(standing[0].statement, field) if standing else "" for field in QUALIFIERS}
                kept = ({} if each is series[-1] else then) | carried
                if not category_fits(kept.get("category"), label.level):
                    kept["category"] = ""
                if label.level == "none" and kept.get("pseudonymised") == "yes":
                    kept["pseudonymised"] = ""
                carried |= _qualifiers(label)
                label = replace(label, **(kept | _qualifiers(label)))
            yield each._replace(statement=label)

    def _contradiction(self, saying: Saying, other: Saying, why: str) -> None:
        def words(each: Saying) -> str:
            fields = (each.field, *(QUALIFIERS if isinstance(each.statement, Label) else ()))
            return in_quotes(", ".join(each.row.cells[field] for field in fields if field in each.row.cells))

        self._result.refuse(saying.place, f"{words(saying)} contradicts {words(other)} in {other.row.place()}{why}.")


def _value(saying: Saying) -> object:
    return replace(saying.statement, since=None)


def _qualifiers(label: Label) -> dict[str, str]:
    return {field: value for field in QUALIFIERS if (value := getattr(label, field)) is not None}


def _merged(one: Saying, other: Saying) -> Saying | None:
    """None where they disagree. One label may leave empty what the other gives."""
    first, second = one.statement, other.statement
    if isinstance(first, Label) and isinstance(second, Label):
        first, second = (replace(a, **(_qualifiers(b) | _qualifiers(a))) for a, b in ((first, second), (second, first)))
    return one._replace(statement=first) if first == second else None
