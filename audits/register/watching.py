"""Which subjects are evaluated: every metric and figure, and the datasets that are watched or were reported on."""

from collections.abc import Iterator
from contextlib import suppress

import msgspec
from django.db import OperationalError
from django.db.models import QuerySet
from django.utils import timezone

from audits.handling.acts import WATCHED, Place, Watched
from audits.handling.places import Where, locate, place_of
from audits.register.models import Evaluator, Sighting, Subject
from audits.register.rows import naming, restate, save_all, writing
from audits.reports.models import Report
from audits.reports.requests import question_of
from governance import instants
from governance.access.permissions import Permission, require
from governance.chain.cut import Cut
from governance.chain.history import Archive
from governance.chain.subjects import find_subject
from governance.errors import UsageError
from governance.ledger.append import Actor, Draft, append
from governance.ledger.models import Cursor
from governance.provenance.metrics import all_figures, all_metrics
from governance.stewardship.recording import draft, hand_of, planned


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
    return Evaluator.objects.get_or_create(id=1, defaults={"leased_until": timezone.now(), "listed": ""})[0]


def freshen() -> None:
    """For a page, which must not say that nothing is watched only because no worker has looked yet."""
    if not Subject.objects.exists():
        with suppress(OperationalError):
            list_subjects()


def list_subjects() -> None:
    """Bring the rows into line with the facts that are projected, unless nothing has happened since they were."""
    facts = Cursor.objects.get()
    if evaluator().listed == (listed := f"{facts.generation} {facts.position} {_reports().count()}"):
        return
    archive = Archive(Cut(instants.now(), facts.position))
    rows = {each.id: each for each in _subjects(archive)}
    with writing() as (latest, generation):
        if generation != facts.generation:
            return
        for old in Subject.objects.all():
            if new := rows.get(old.id):
                for field in ("tried_at", "error", "evaluated_at", "ledger_size", "datasets"):
                    setattr(new, field, getattr(old, field))
                if (new.exact, new.name, new.namespace) == (bytes(old.exact), old.name, old.namespace):
                    del rows[old.id]
            else:
                lost = list(Sighting.objects.filter(subject=old).values_list("finding", flat=True))
                old.delete()
                restate(latest, lost)
        save_all(Subject, rows.values())
        Evaluator.objects.update(listed=listed)


def _subjects(archive: Archive) -> Iterator[Subject]:
    places = [Place(metric=each.name) for each in all_metrics(archive.register)]
    places += [Place(figure=each.value.id) for each in all_figures(archive.register)]
    for where, place in ({each.key: each for each in places} | _datasets(archive)).items():
        named = naming(archive, place, where)
        yield Subject(id=f"{place.scope}-{named['target']}", exact=msgspec.json.encode(place), **named)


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
