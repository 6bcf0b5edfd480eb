"""What came and went between two readings, from the older files that a table's metadata lists."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from governance.connectors.iceberg.metadata import CorruptMetadataError, MetadataFile, read_metadata
from governance.provenance.readings import Reading

MAX_FILES = 20
MAX_BYTES = 128 << 20


class Filled(NamedTuple):
    reading: Reading
    unread: int
    """How many files that might have told more were unreadable, or over the limits."""


def fill_in(file: MetadataFile, last: Reading | None, sequence: int, read: Callable[[str], bytes]) -> Filled:
    """`last` and `sequence` are from the same table's previous reading."""
    reading = file.reading
    between = [location for time, location in file.earlier if last is None or time > last.updated]
    if not between or _lacks_nothing(file, len(between), last, sequence):
        return Filled(reading, 0)
    older: list[Reading] = []
    spent = 0
    for location in reversed(_spread(between)):
        try:
            spent += len(data := read(location))
            if (found := read_metadata(data, reading.dataset)).uuid == reading.uuid:
                older.append(found)
        except (FileNotFoundError, CorruptMetadataError):  # writers delete old files, the oldest first
            continue
        except (OSError, ValueError):
            break
        if spent > MAX_BYTES:
            break
    merged = _merged(reading, older)
    ids = {each.id for each in merged.snapshots}
    is_whole = file.last_sequence_number is not None and last is None and len(ids) >= file.last_sequence_number > 0
    return Filled(merged, 0 if is_whole else len(between) - len(older))


def _lacks_nothing(file: MetadataFile, files_between: int, last: Reading | None, sequence: int) -> bool:
    """Format 1 doesn't number its snapshots. A commit that left none may have been a rollback, since trimmed."""
    if not file.last_sequence_number:
        return False
    new = sum(each > sequence for each in file.sequence_numbers)
    return new == file.last_sequence_number - sequence and (last is None or files_between < new)


def _spread(locations: list[str]) -> list[str]:
    """Each file lists all the snapshots then alive, so a few from across the span find most of them."""
    if len(locations) <= MAX_FILES:
        return locations
    return [locations[number * (len(locations) - 1) // (MAX_FILES - 1)] for number in range(MAX_FILES)]


def _merged(reading: Reading, older: list[Reading]) -> Reading:
    """`older` is newest first."""
    snapshots = {each.id: each for each in reading.snapshots}
    listed, in_order = set(snapshots), (*reversed(older), reading)
    for each in (each for earlier in older for each in earlier.snapshots):
        if each.id not in snapshots or (each.parent and not snapshots[each.id].parent):
            snapshots[each.id] = each
    log = dict.fromkeys(change for each in in_order for change in each.log)
    return replace(
        reading,
        snapshots=tuple(sorted(snapshots.values(), key=lambda each: each.committed or 0)),
        log=tuple(sorted(log, key=lambda change: change[0])),
        schemas=tuple({schema.id: schema for each in in_order for schema in each.schemas}.values()),
        expired=tuple(sorted(snapshots.keys() - listed)),
    )
