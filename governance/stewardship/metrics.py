"""Defining metrics, and saying who answers for them."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from governance.access.permissions import Permission
from governance.chain.cut import Cut
from governance.chain.history import Archive
from governance.chain.mappings import spelling
from governance.chain.profiles import columns_of
from governance.chain.subjects import find_name
from governance.errors import DeniedError, UsageError
from governance.instants import instant_of, moment_of
from governance.ledger.append import Actor, Draft, append
from governance.provenance import kinds
from governance.provenance.figures import Metric, MetricAssignment, Source
from governance.provenance.metrics import MetricHistory, find_metric
from governance.stewardship.checking import require_party
from governance.stewardship.people import latest_parties
from governance.stewardship.recording import (
    MAX_TEXT,
    checked_reason,
    checked_since,
    checked_text,
    draft,
    planned,
    require_unchanged,
)
from governance.stewardship.rights import Rights
from governance.text import in_quotes, nearest

MAX_SOURCES = 100
MAX_COLUMNS = 1000

_NAME = re.compile(r"\w[\w.-]{0,199}")


def add_metric(actor: Actor, metric: Metric, *, party: str | None = None, critical: bool = False) -> None:
    assignment = MetricAssignment(
        name=metric.name, party=party, critical=critical, since=metric.since, reason=metric.reason
    )
    define_metric(actor, metric, assignment, is_new=True)


def define_metric(
    actor: Actor,
    metric: Metric | None,
    assignment: MetricAssignment | None = None,
    *,
    seen: int | None = None,
    is_new: bool = False,
) -> bool:
    """Records either or both, in one step. What is already in force adds no entry, and gives False."""

    def plan(size: int) -> list[Draft]:
        archive = Archive(Cut.of(ledger_size=size))
        rights = Rights(actor, archive)
        drafts: list[Draft] = []
        rights.require(Permission.EDIT)
        if metric and is_new and (taken := MetricHistory(archive.register, metric.name.strip())).exists:
            raise UsageError(f"There is already a metric called {in_quotes(taken.name)}.")
        if metric:
            drafts += _defined(actor, rights, archive, metric, seen)
        if assignment:
            history = (MetricHistory if metric else find_metric)(archive.register, assignment.name.strip())
            drafts += _assigned(actor, rights, archive, history, assignment, seen)
        return drafts

    with planned(plan) as drafts:
        append(drafts)
    return bool(drafts)


def may_edit(rights: Rights, history: MetricHistory, now: int) -> bool:
    """The owner that a manifest names gains no right by that."""
    assigned = history.assignment(now)
    is_own = assigned is not None and assigned.value.party in rights.parties
    return Permission.EDIT_ANY in rights.permissions or (Permission.EDIT in rights.permissions and is_own)


def checked_name(what: str, name: str) -> str:
    if not _NAME.fullmatch(name := checked_text(f"The {what}'s name", name, required=True)):
        raise UsageError(
            f"{in_quotes(name)} can't be a {what}'s name. Use up to 200 letters, digits, dashes, underscores and "
            "dots, as in quarterly-revenue."
        )
    return name


def _defined(actor: Actor, rights: Rights, archive: Archive, metric: Metric, seen: int | None) -> Iterator[Draft]:
    history, now = MetricHistory(archive.register, metric.name.strip()), archive.cut.at
    if not may_edit(rights, history, now):
        raise DeniedError(
            f"You may not define {in_quotes(history.name)}: no compliance officer has assigned it to you or to a team "
            "of yours."
        )
    require_unchanged(history.by_people, seen, archive.register)
    since = checked_since(metric.since)
    start = instant_of(since) if since else now
    current = history.at(start)
    if metric.withdrawn:
        if current is None or current.project is not None:
            raise UsageError(f"No person's definition of {in_quotes(history.name)} is in force then, to be withdrawn.")
        if start <= history.definitions[0].since and not history.by_manifests:
            raise UsageError("A metric must end later than it began. To correct it, define it again from its start.")
        metric = Metric(name=history.name, withdrawn=True, reason=metric.reason)
    else:
        metric = _checked(archive, replace(metric, name=history.name), current.metric if current else None)
        is_same = current and (current.metric.meaning, current.metric.title) == (metric.meaning, metric.title)
        if is_same and (since is None or all(each.since <= start for each in history.by_people)):
            return
        if not history.exists:
            checked_name("metric", metric.name)
        checked_text("The definition", metric.definition, most=MAX_TEXT, required=True)
    yield draft(actor, kinds.METRIC, replace(metric, since=since, reason=checked_reason(metric.reason), by=rights.hand))


def _checked(archive: Archive, metric: Metric, before: Metric | None) -> Metric:
    if not 1 <= len(metric.sources) <= MAX_SOURCES and not (before and before.sources == metric.sources):
        raise UsageError(f"A metric needs from 1 to {MAX_SOURCES} datasets.")
    kept = {replace(each, named_at=None): each for each in before.sources} if before else {}
    sources = [kept.get(replace(each, named_at=None)) or _source(archive, each, metric) for each in metric.sources]
    archive.identity.load(each.dataset.key for each in sources)
    if len({archive.locate(each.dataset.key, archive.cut.at) for each in sources}) < len(sources):
        raise UsageError("A dataset is listed twice. Give all of its columns in one place.")
    return replace(
        metric,
        title=checked_text("The title", metric.title),
        definition=checked_text("The definition", metric.definition, most=MAX_TEXT),
        formula=checked_text("The formula", metric.formula, most=MAX_TEXT),
        unit=checked_text("The unit", metric.unit, most=50),
        sources=tuple(sources),
        untraced=before.untraced if before and before.sources == tuple(sources) else (),
    )


def _source(archive: Archive, source: Source, metric: Metric) -> Source:
    """A column must be one that the dataset has now, or had when the definition began. With no schema, any will do."""
    name = find_name(archive, source.dataset.name, source.dataset.namespace)
    dataset, now = archive.locate(name.key, archive.cut.at), archive.cut.at
    times = (instant_of(metric.since) if metric.since else now, now)
    schemas = [[each.name for each in columns_of(archive.history(dataset), time)[0]] for time in times]
    known = {each for schema in schemas for each in schema}
    if len(source.columns) + len(source.row_columns) > MAX_COLUMNS:
        raise UsageError(f"At most {MAX_COLUMNS:,} columns of a dataset can be named.")

    def spelt(column: str) -> str:
        column = checked_text("A column's name", column, most=2000, required=True)
        if (found := spelling(column, known)) is None and known:
            near = " or ".join(map(in_quotes, nearest(column, known)))
            advice = f" Did you mean {near}?" * bool(near)
            raise UsageError(f"{in_quotes(name.name)} has no column {in_quotes(column)}.{advice}")
        return found or column

    columns = dict.fromkeys(map(spelt, source.columns))
    return Source(
        dataset=name,
        columns=tuple(columns),
        row_columns=tuple(each for each in dict.fromkeys(map(spelt, source.row_columns)) if each not in columns),
        named_at=moment_of(archive.when_named(dataset, name.key)),
    )


def _assigned(
    actor: Actor, rights: Rights, archive: Archive, history: MetricHistory, wanted: MetricAssignment, seen: int | None
) -> Iterator[Draft]:
    since = checked_since(wanted.since)
    current = history.assignment(instant_of(since) if since else archive.cut.at)
    if (wanted.party, wanted.critical) == ((current.value.party, current.value.critical) if current else (None, False)):
        return
    rights.require(Permission.ASSIGN)
    require_unchanged(history.assignments, seen, archive.register)
    require_party(latest_parties(archive.register), wanted.party)
    checked = replace(wanted, name=history.name, since=since, reason=checked_reason(wanted.reason), by=rights.hand)
    yield draft(actor, kinds.METRIC_ASSIGNED, checked)
