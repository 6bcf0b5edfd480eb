"""Writing the register's rows. The projector's lock orders the writes, and keeps a redaction from crossing one."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db.models import Model

from audits.findings.cases import Handling
from audits.handling.acts import Place
from audits.handling.dossiers import dossiers_at
from audits.handling.places import Where, locate
from audits.register.models import CaseOnFile, Finding, Sighting
from governance import instants
from governance.chain.cut import Cut
from governance.chain.datasets import Dataset
from governance.chain.history import Archive
from governance.ledger.bulk import chunks
from governance.ledger.projector import projector_lock
from governance.provenance.figures import metric_key
from governance.text import visible

M = TypeVar("M", bound=Model)


@contextmanager
def writing() -> Iterator[tuple[Archive, int]]:
    """All that is projected, as of now, and the facts' generation."""
    with projector_lock() as cursor:
        yield Archive(Cut(instants.now(), cursor.position)), cursor.generation


def naming(archive: Archive, place: Place, where: Where) -> dict[str, str]:
    """The fields of a `Placed` that say what it is called today."""
    target, name, namespace = "", "The ledger", ""
    if isinstance(where, Dataset):
        target, (namespace, name) = where.id, where.name_at(archive.cut.at)
    elif place.metric:
        target, name = metric_key(place.metric), place.metric
    elif place.figure:
        figure = archive.register.figure(place.figure)
        target, name = place.figure, figure.value.name if figure else place.figure
    return {"scope": place.scope, "target": target, "name": visible(name), "namespace": visible(namespace)}


def save_all(model: type[M], rows: Collection[M]) -> None:
    fields = [each.name for each in model._meta.concrete_fields if not each.primary_key]
    model._default_manager.bulk_create(rows, 500, update_conflicts=True, unique_fields=["id"], update_fields=fields)


def cases_on_file(finding: Finding) -> list[CaseOnFile]:
    """Those of all the subjects that raise it; or else those that it last had."""
    sightings = list(finding.sightings.order_by("rank", "id"))
    raised = [each for each in sightings if each.cleared_at is None]
    return list({case.key: case for each in raised or sightings for case in each.cases}.values())


def restate(archive: Archive, ids: Iterable[str]) -> None:
    """Bring these findings into line with their sightings and with people's acts."""
    for chunk in chunks(sorted(set(ids))):
        rows = list(Finding.objects.filter(id__in=chunk))
        meant = locate(archive, (each.place for each in rows))
        dossiers = dossiers_at(archive, meant.values())
        ranks: dict[str, list[int]] = {}
        for finding, rank, cleared in Sighting.objects.filter(finding__in=chunk).values_list(
            "finding", "rank", "cleared_at"
        ):
            ranks.setdefault(finding, []).extend(() if cleared else (rank,))
        changed = []
        for row in rows:
            where, raised = meant[row.place], ranks.get(row.id)
            handling = dossier.handling if (dossier := dossiers.get((row.rule, where))) else Handling()
            fields = naming(archive, row.place, where) | _handled(row, handling)
            fields |= {"rank": min(raised or [row.rank]), "is_raised": None if raised is None else bool(raised)}
            if not fields.items() <= vars(row).items():
                vars(row).update(fields)
                changed.append(row)
        save_all(Finding, changed)


def _handled(row: Finding, handling: Handling) -> dict[str, Any]:
    ends = [handling.waived_until(each.key) for each in cases_on_file(row)] if handling.grants else []
    return {
        "waived_until": min(filter(None, ends)) if ends and all(ends) else None,
        "is_waiting": any(each.waiver.status == "waiting" for each in handling.grants),
        "assignee": (handling.assignment and handling.assignment.party) or "",
        "due": handling.assignment and handling.assignment.due,
    }
