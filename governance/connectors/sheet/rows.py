"""One dataset as the rows of a register. Only what people decided goes where an import reads."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime, tzinfo

from msgspec.structs import replace

from governance.chain.history import Archive, History
from governance.connectors.sheet.choices import NOT_STATED
from governance.connectors.sheet.dates import written_date
from governance.connectors.sheet.directory import Directory
from governance.connectors.sheet.fields import DETAILS, FIELDS, OWNERS, QUALIFIERS
from governance.connectors.sheet.reading import READ_ONLY
from governance.errors import UsageError
from governance.instants import moment_of
from governance.lineage.names import Name
from governance.provenance.acts import Assignment, Detail, Label, Topic
from governance.provenance.classification import labels_of
from governance.provenance.wording import in_words
from governance.stewardship.checking import Checker
from governance.stewardship.sorting import sort_out
from governance.text import shorten

_OTHER_OWNER, _CLAIMED, _SUGGESTED, _OTHER = (
    f"{each} {READ_ONLY}" for each in ("owner by rule or producer", "producer's label", "suggestion", "also decided")
)
HEADINGS = (*FIELDS, _OTHER_OWNER, _CLAIMED, _SUGGESTED, _OTHER)

_FIELDS: dict[Topic, str] = {(Assignment, role): field for field, role in OWNERS.items()}
_FIELDS |= {(Detail, detail): field for field, detail in DETAILS.items()}
_MOST_SHOWN = 2000

Said = Assignment | Detail | Label


class DatasetRows:
    def __init__(self, archive: Archive, history: History, name: Name, directory: Directory, zone: tzinfo) -> None:
        self._history, self._name, self._directory, self._zone = history, name, directory, zone
        self._now, self._register = archive.cut.at, archive.register
        self._checker = Checker(archive, history.dataset, (), directory.parties)

    def rows(self, suggestions: Mapping[str | None, str]) -> Iterator[dict[str, str]]:
        """One for the dataset and one for each column; and one more for each further date."""
        decisions, schema = self._history.decisions, self._checker.columns
        dated: dict[str | None, dict[datetime | None, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
        shown: dict[str | None, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for topic in dict.fromkeys(each.topic for act in decisions.acts for each in act.body.statements):
            if (topic in _FIELDS or topic[0] is Label) and (series := self._series(topic)):
                column = series[0].column if isinstance(series[0], Label) else None
                if self._changes_nothing(series):
                    for each in series:
                        dated[column][each.since].update(self._cells(each, series))
                else:
                    shown[column][_OTHER] += map(self._in_words, series)
        for owner in self._history.ownership.at(self._now):
            if owner.pattern or not owner.assigned:
                shown[None][_OTHER_OWNER].append(f"{owner.name} ({'rule' if owner.pattern else 'producer'})")
        for label in labels_of(self._history.mentions, decisions, self._register, self._now, set(schema)).standing:
            if label.decision is None:
                shown[label.column][_CLAIMED].append(label.level)
        for column, suggestion in suggestions.items():
            shown[column][_SUGGESTED].append(suggestion)

        for column in dict.fromkeys((None, *filter(None, schema), *dated, *shown)):
            remarks = {key: shorten("; ".join(dict.fromkeys(each)), _MOST_SHOWN) for key, each in shown[column].items()}
            for since in sorted(dated[column], key=lambda each: each or moment_of(self._now)) or [None]:
                where = {"namespace": self._name.namespace, "dataset": self._name.name, "column": column or ""}
                yield (
                    where | dated[column][since] | remarks | {"since": written_date(since, self._zone) if since else ""}
                )
                remarks = {}

    def _series(self, topic: Topic) -> list[Said]:
        """What stands now, and what is dated ahead.

        A decision that was given no date gets none, so that a change typed over it isn't dated back.
        """
        decisions = self._history.decisions
        found: list[Said] = []
        ahead = sorted(each for each in decisions.changes(topic) if each > self._now)
        for time in (self._now, *ahead):
            for ruling in decisions.standing(topic, time):
                said = replace(ruling.statement, since=moment_of(ruling.since)) if ahead else ruling.statement
                found += [said] * (said not in found)
        return found

    def _changes_nothing(self, series: list[Said]) -> bool:
        """Not so where rows can't say it: an assignment that is to end, or joined names that were decided apart."""
        try:
            checked = [self._checker.checked(each, self._name, new_columns=True) for each in series]
        except UsageError:
            return False
        return not any(sort_out(self._history, checked, self._now))

    def _cells(self, said: Said, series: list[Said]) -> dict[str, str]:
        if isinstance(said, Assignment):
            return {_FIELDS[said.topic]: self._directory.unique_name(said.party or "")}
        if isinstance(said, Detail):
            return {
                _FIELDS[said.topic]: self._directory.systems[said.text] if said.field == "source_system" else said.text
            }
        stated = (field for field in QUALIFIERS if any(getattr(each, field) for each in series))
        return {"classification": said.level or ""} | {field: getattr(said, field) or NOT_STATED for field in stated}

    def _in_words(self, said: Said) -> str:
        return in_words(said, self._register) + (
            f", since {written_date(said.since, self._zone)}" if said.since else ""
        )
