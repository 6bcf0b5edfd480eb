"""Who reads a catalog. A lease that isn't renewed runs out, so a killed worker only delays the next reading."""

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from governance.connectors.iceberg.models import Catalog
from governance.errors import ConflictError
from governance.jobs.leases import LEASE


def unleased() -> QuerySet[Catalog]:
    return Catalog.objects.filter(Q(leased_until=None) | Q(leased_until__lt=timezone.now()))


def claim(catalog: Catalog) -> bool:
    """It fails too where the row has been claimed or changed since it was fetched."""
    free = unleased().filter(id=catalog.id, attempts=catalog.attempts)
    catalog.attempts += 1
    return bool(free.update(attempts=F("attempts") + 1, leased_until=timezone.now() + LEASE))


def held(catalog: Catalog) -> QuerySet[Catalog]:
    return Catalog.objects.filter(id=catalog.id, attempts=catalog.attempts)


def require_held(catalog: Catalog) -> None:
    """Inside a transaction, it keeps the row locked until the end."""
    if not held(catalog).update(leased_until=timezone.now() + LEASE):
        raise ConflictError("The catalog was changed, removed or taken over by another worker while it was read.")
