"""Which subjects are evaluated: every metric and figure, and the datasets that are watched or were reported on."""

import secrets
from collections.abc import Iterator
from contextlib import suppress

import msgspec
from django.db import OperationalError
from django.db.models import Q, QuerySet
from django.utils import timezone

from audits.handling.acts import WATCHED, Place, Watched
from audits.handling.places import Where, locate, place_of
from audits.register.models import Evaluator, Subject
from audits.register.rows import naming, restate, writing
from audits.reports.models import Report
from audits.reports.requests import question_of
from governance import instants
from governance.access.permissions import Permission, require
from governance.chain.cut import Cut
from governance.chain.datasets import Dataset
from governance.chain.history import Archive
from governance.chain.subjects import find_subject
from governance.errors import UsageError
from governance.ledger.append import Actor, Draft, append
from governance.ledger.models import Cursor
from governance.provenance.metrics import all_figures, all_metrics
from governance.stewardship.recording import draft, hand_of, planned
from governance.text import visible


def watch(actor: Actor, name: str, namespace: str | None, *, holds: bool = True) -> None:
    """Ending a watch takes findings off the list, so it takes an officer."""

    def plan(size: int) -> list[Draft]:
        require(actor, Permission.EDIT if holds else Permission.EDIT_ANY)
        archive = Archive(Cut.of(ledger_size=size))
        dataset = find_subject(archive, name, namespace)
        if (dataset in _datasets(archive)) == holds:
            return []
        return [draft(actor, WATCHED, Watched(place=place_of(archive, dataset), holds=holds, by=hand_of(actor)))]

    with planned(plan) as drafts:
        append(drafts)
    list_subjects()


def evaluator() -> Evaluator:
    return Evaluator.objects.get_or_create(id=1, defaults={"leased_until": timezone.now(), "listed": []})[0]


def freshen(subject: str | None = None) -> None:
    """For a page, which must not call anything unwatched only because no worker has looked yet."""
    if not Subject.objects.filter(Q(target=visible(subject)) if subject else Q()).exists():
        with suppress(OperationalError):
            list_subjects()


def list_subjects() -> None:
    """Bring the rows into line with the facts that are projected, unless nothing has happened since they were."""
    facts = Cursor.objects.get()
    if _is_listed(listed := _state(facts)):
        return
    archive = Archive(Cut(instants.now(), facts.position))
    wanted = {(each.scope, each.target): each for each in _subjects(archive)}
    with writing() as (latest, generation):
        if generation != facts.generation or _is_listed(listed):
            return
        rows = list(Subject.objects.defer("datasets").order_by("tried_at", "id"))
        meant = locate(archive, (each.place for each in rows))
        for row in rows:
            where = meant[row.place]
            new = wanted.pop((row.scope, where.id if isinstance(where, Dataset) else row.target), None)
            if new is None:
                lost = list(row.sightings.values_list("finding", flat=True))
                row.delete()
                restate(latest, lost)
            elif (new.exact, new.target, new.name) != (bytes(row.exact), row.target, row.name):
                fields = {field: getattr(new, field) for field in ("exact", "target", "name", "namespace")}
                Subject.objects.filter(id=row.id).update(**fields)
        Subject.objects.bulk_create(wanted.values(), 500)
        Evaluator.objects.update(listed=listed)


def is_list_current() -> bool:
    return _is_listed(_state(Cursor.objects.get()))


def _state(facts: Cursor) -> tuple[int, int, int]:
    return facts.generation, facts.position, _reports().count()


def _is_listed(state: tuple[int, int, int]) -> bool:
    """Another process may have got further meanwhile."""
    return tuple(evaluator().listed) >= state


def _subjects(archive: Archive) -> Iterator[Subject]:
    places = [Place(metric=each.name) for each in all_metrics(archive.register)]
    places += [Place(figure=each.value.id) for each in all_figures(archive.register)]
    for where, place in ({each.key: each for each in places} | _datasets(archive)).items():
        yield Subject(id=secrets.token_hex(8), exact=msgspec.json.encode(place), **naming(archive, place, where))


def _datasets(archive: Archive) -> dict[Where, Place]:
    """The latest word on a dataset counts, and outweighs any report."""
    found: dict[Where, Place] = {}
    questions = (question_of(each) for each in _reports().only("question"))
    asked = {(each.subject, each.namespace): each.at for each in questions if each.kind == "dataset"}
    for (name, namespace), at in asked.items():
        with suppress(UsageError):
            dataset = find_subject(archive.as_of(at), name, namespace)
            found[dataset] = place_of(archive, dataset)
    acts = [each.value for each in archive.register.about(WATCHED, "", Watched)]
    meant = locate(archive, (each.place for each in acts))
    for act in acts:
        if act.holds:
            found[meant[act.place]] = act.place
        else:
            found.pop(meant[act.place], None)
    return found


def _reports() -> QuerySet[Report]:
    return Report.objects.filter(findings__isnull=False).order_by("requested_at")
