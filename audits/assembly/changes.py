"""Gathering both sides of a comparison under one ledger size."""

from typing import NamedTuple

from django.conf import settings

from audits.assembly.meanwhile import meanwhile
from audits.assembly.states import Use, states_of, uses_of
from audits.comparison.comparing import compare
from audits.comparison.sides import Side
from audits.comparison.values import Changes, End
from governance.chain.cut import Cut
from governance.chain.datasets import Dataset
from governance.chain.history import Archive
from governance.chain.measures import Kind, Measure, find_any, one_subject
from governance.chain.metrics import metric_profile
from governance.chain.pins import figure_profile
from governance.chain.subjects import as_stored
from governance.chain.walk import walk
from governance.errors import UsageError
from governance.instants import Instant, moment_of
from governance.ledger.projector import read_facts


class Question(NamedTuple):
    dataset: str | None = None
    namespace: str | None = None
    metric: str | None = None
    figures: tuple[str, ...] = ()
    start: Instant | None = None
    end: Instant | None = None


class _Gathered(NamedTuple):
    side: Side
    uses: dict[Dataset, Use]


def changes_for(question: Question, ledger_size: int | None = None) -> Changes:
    kind, name = one_subject(question.dataset, question.namespace, question.metric, next(iter(question.figures), None))
    cut = Cut.of(question.end, ledger_size)
    _check(question, cut)

    def gather() -> Changes:
        archive = Archive(cut)
        if question.start is None:
            before, after = (_gathered(archive, kind, each, None) for each in question.figures)
        else:
            before, after = (
                _gathered(each, kind, name, question.namespace) for each in (archive.as_of(question.start), archive)
            )
        shared = (each for each in after.uses if each in before.uses)
        between = {each.id: meanwhile(archive, before.uses[each], after.uses[each]) for each in shared}
        return compare(before.side, after.side, between, cut.ledger_size)

    return read_facts(cut.ledger_size, gather)


def _check(question: Question, cut: Cut) -> None:
    if not question.figures:
        if question.start is None:
            raise UsageError("Say from which time to compare.")
        if question.start >= cut.at:
            raise UsageError("The time to compare from must lie before the time to compare to. A date means its end.")
    elif len(question.figures) != 2:
        raise UsageError("Name two figures: the one to compare from, and the one to compare to.")
    elif question.start is not None or question.end is not None:
        raise UsageError("Figures are compared as they were published, so give no times with them.")


def _gathered(then: Archive, kind: Kind, name: str, namespace: str | None) -> _Gathered:
    """A figure is read at its publication, and all else at the archive's cut."""
    subject, limit = find_any(then, kind, name, namespace), settings.CUSTODY_MAX_VERSIONS
    metric = figure = None
    if isinstance(subject, Measure):
        then = then.as_of(subject.time)
        graph, name = subject.walk(then, limit=limit), subject.name
        metric = metric_profile(then.register, subject.metric, subject.time)
        figure = figure_profile(then, subject.figure) if subject.figure else None
    else:
        graph, name = walk(then, subject, limit=limit), as_stored(name)
    uses = uses_of(graph)
    side = Side(
        end=End(kind=kind, name=name, at=moment_of(then.cut.at), truncated=graph.truncated),
        starts=tuple(each.dataset.id for each in graph.starts),
        datasets=states_of(then, graph, uses, checked_by=None if figure else then.cut.at),
        metric=metric,
        figure=figure,
    )
    return _Gathered(side, uses)
