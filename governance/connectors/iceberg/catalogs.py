"""Setting catalogs up."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
from django.utils import timezone

from governance.access.permissions import Permission, require
from governance.connectors.iceberg.listing import try_connection
from governance.connectors.iceberg.models import Catalog
from governance.connectors.iceberg.properties import Properties, address_of, check, filled
from governance.errors import RefusalError, UnknownSubjectError, UsageError
from governance.ledger.append import Actor, ledger_lock
from governance.ledger.kinds import has_no_facts
from governance.ledger.masking.text import mask_name
from governance.ledger.record import record
from governance.provenance.values import Shown
from governance.text import in_quotes

CONFIGURED, REMOVED = has_no_facts("catalog.configured"), has_no_facts("catalog.removed")
DEFAULT_INTERVAL, MAX_INTERVAL = 15, 7 * 24 * 60
MAX_NAMESPACES = 1000
_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}")


@dataclass(frozen=True)
class Settings:
    properties: Properties
    namespace: str = ""
    prefix: str = ""
    only: Sequence[str] = ()
    interval: int = DEFAULT_INTERVAL


class ConnectionTest(Shown, frozen=True, kw_only=True):
    works: bool
    detail: str


class _Change(msgspec.Struct):
    """Whoever sets a catalog's address chooses what reports call observed, so the ledger says who did."""

    catalog: str
    address: dict[str, str]
    namespace: str
    prefix: str
    only: list[str]
    interval: int


def add_catalog(actor: Actor, name: str, settings: Settings) -> Catalog:
    if not _NAME.fullmatch(name):
        raise UsageError("A catalog's name is 1 to 100 letters, digits, dots, dashes and underscores.")
    with ledger_lock():
        require(actor, Permission.MANAGE_ACCESS)
        if Catalog.objects.filter(name=name).exists():
            raise UsageError(f"There is already a catalog called {in_quotes(name)}.")
        return _saved(actor, Catalog(name=name), settings)


def change_catalog(actor: Actor, name: str, settings: Settings) -> Catalog:
    """The name stays, since entries cite it."""
    with ledger_lock():
        require(actor, Permission.MANAGE_ACCESS)
        return _saved(actor, catalog_named(name), settings)


def remove_catalog(actor: Actor, name: str) -> None:
    """What was read from it stays in the ledger."""
    with ledger_lock():
        require(actor, Permission.MANAGE_ACCESS)
        record(actor, REMOVED, _change(catalog := catalog_named(name)))
        catalog.delete()


def try_settings(actor: Actor, name: str, settings: Settings) -> ConnectionTest:
    """They need not have been saved. It records nothing."""
    require(actor, Permission.MANAGE_ACCESS)
    _check(settings)
    try:
        return ConnectionTest(works=True, detail=try_connection(name, filled(settings.properties), settings.only))
    except RefusalError as error:
        return ConnectionTest(works=False, detail=str(error))


def catalog_named(name: str) -> Catalog:
    if _NAME.fullmatch(name) and (catalog := Catalog.objects.filter(name=name).first()):
        return catalog
    raise UnknownSubjectError(f"There is no catalog {in_quotes(name)}. `custody catalog list` shows them.")


def settings_of(catalog: Catalog) -> Settings:
    return Settings(catalog.properties, catalog.namespace, catalog.prefix, catalog.only, catalog.interval)


def properties_of(catalog_name: str) -> dict[str, str]:
    """With the secrets filled in, so never to be stored or shown."""
    return filled(catalog_named(catalog_name).properties)


def read_pairs(lines: Sequence[str]) -> dict[str, str]:
    """Properties written as `key=value`."""
    pairs = [line.partition("=") for line in lines if line.strip()]
    if not all(equals for _, equals, _ in pairs):
        raise UsageError("Write each property as key=value.")
    if len(found := {key.strip(): value.strip() for key, _, value in pairs}) < len(pairs):
        raise UsageError("A property is given twice.")
    return found


def _check(settings: Settings) -> None:
    check(settings.properties)
    for label, text, limit in (("namespace", settings.namespace, 500), ("prefix", settings.prefix, 200)):
        if len(text) > limit or not text.isprintable() or mask_name(text) != text:
            raise UsageError(f"The {label} is at most {limit} printable characters, and holds no password.")
    if len(settings.only) > MAX_NAMESPACES or not all(
        len(each) <= 500 and each.isprintable() and all(each.split(".")) for each in settings.only
    ):
        raise UsageError(f"Name at most {MAX_NAMESPACES:,} Iceberg namespaces, each like `sales` or `sales.emea`.")
    if not 0 <= settings.interval <= MAX_INTERVAL:
        raise UsageError(f"The interval is 0 to {MAX_INTERVAL:,} minutes.")


def _saved(actor: Actor, catalog: Catalog, settings: Settings) -> Catalog:
    _check(settings)
    catalog.properties, catalog.only = dict(settings.properties), sorted(set(settings.only))
    catalog.namespace, catalog.prefix = settings.namespace or f"iceberg://{catalog.name}", settings.prefix
    catalog.interval, catalog.due_at = settings.interval, timezone.now() if settings.interval else None
    catalog.attempts, catalog.leased_until = catalog.attempts + 1, None  # a reading under the old settings stops
    catalog.save()
    record(actor, CONFIGURED, _change(catalog))
    return catalog


def _change(catalog: Catalog) -> _Change:
    address = address_of(catalog.properties)
    return _Change(catalog.name, address, catalog.namespace, catalog.prefix, catalog.only, catalog.interval)
