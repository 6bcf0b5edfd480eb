"""Turning entries into facts, in order, in batches that commit together with the cursor."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.apps import apps
from django.db import connection, transaction
from django.db.models import F, Model

from governance.errors import BusyError
from governance.ledger import bulk
from governance.ledger.format.leaf import split_payload
from governance.ledger.kinds import PROJECTION_VERSION, OpenedEntry, Projected, projections
from governance.ledger.models import Cursor, Fact, SetAside, SharedFact
from governance.ledger.storage import DamagedEntryError, StoredEntry, entries_between, ledger_size
from governance.text import shorten

BATCH_ENTRIES = 1000
BATCH_ROWS = 20_000
BATCH_BYTES = 32 << 20

T = TypeVar("T")
log = logging.getLogger(__name__)


def catch_up(size: int | None = None, on_progress: Callable[[int], None] | None = None) -> int:
    """Project every entry below `size` (default: all there are now). Returns the facts' generation.

    Any number of processes may do this at once. Rows are worked out before the lock is taken, and
    thrown away if the cursor has moved meanwhile.
    """
    target = ledger_size() if size is None else size
    while True:
        seen = Cursor.objects.get()
        if seen.version != PROJECTION_VERSION:
            drop_facts()
            continue
        if on_progress:
            on_progress(min(seen.position, target))
        if seen.position >= target:
            return seen.generation
        end, rows = _project(seen.position, min(target, seen.position + BATCH_ENTRIES))
        with projector_lock() as cursor:
            if (cursor.position, cursor.generation) == (seen.position, seen.generation):
                for model, model_rows in rows.items():
                    bulk.insert(model, model_rows)
                Cursor.objects.update(position=end)


def read_facts(size: int, read: Callable[[], T]) -> T:
    """Call `read` on the whole facts of the first `size` entries; again, if a rebuild or redaction cut across it."""
    for _ in range(3):
        generation = catch_up(size)
        try:
            result = read()
        except Exception:
            if Cursor.objects.get().generation == generation:
                raise
        else:
            if Cursor.objects.get().generation == generation:
                return result
    raise BusyError("The facts are being rebuilt. Try again in a moment.")


def backlog() -> int:
    return max(0, ledger_size() - Cursor.objects.get().position)


def drop_facts() -> None:
    """Delete all that was projected. The next `catch_up` starts from entry 0."""
    with projector_lock(), connection.cursor() as cursor:
        for model in (*models_of(Fact), *models_of(SharedFact)):
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")  # noqa: S608
        Cursor.objects.update(position=0, generation=F("generation") + 1, version=PROJECTION_VERSION)


def models_of(base: type) -> list[type[Model]]:
    return [model for model in apps.get_models() if issubclass(model, base)]


@contextmanager
def projector_lock() -> Iterator[Cursor]:
    with transaction.atomic():
        yield Cursor.objects.select_for_update().get()


def _project(start: int, end: int) -> tuple[int, dict[type[Model], list[bulk.Row]]]:
    rows: dict[type[Model], list[bulk.Row]] = defaultdict(list)
    shared, seen = set(models_of(SharedFact)), set()
    row_count = byte_count = 0
    for entry in entries_between(start, end):
        facts, size = _facts_of(entry)
        ordinal = 0
        for model, values in facts:
            if model not in shared:
                rows[model].append((entry.position, ordinal, *values))
                ordinal += 1
            elif (model, values[0]) not in seen:
                seen.add((model, values[0]))
                rows[model].append(values)
        row_count, byte_count = row_count + ordinal, byte_count + size
        if row_count > BATCH_ROWS or byte_count > BATCH_BYTES:
            return entry.position + 1, rows
    return end, rows


def _facts_of(entry: StoredEntry) -> tuple[list[Projected], int]:
    """An entry's facts, and the size of its payload."""
    try:
        if (payload := entry.payload()) is None:
            return [], 0
        if projection := projections.get(entry.kind):
            opened = OpenedEntry(entry.position, entry.recorded_at, entry.actor, *split_payload(payload))
            return list(projection(opened)), len(payload)
        reason = f"is of a kind that this version doesn't know ({entry.kind!r})"
    except DamagedEntryError as error:
        reason = error.problem
    except Exception as error:  # noqa: BLE001 - one entry must never stop the projector
        reason = f"could not be read ({type(error).__name__})"
    log.warning("Entry %d was set aside: it %s", entry.position, reason)
    return [(SetAside, (shorten(reason, 300),))], 0
