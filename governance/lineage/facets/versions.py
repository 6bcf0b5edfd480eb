"""Which version was read or written, and how large it was."""

from governance.lineage.facets.registry import Json, Place, Reading, Value, facet
from governance.lineage.facets.shapes import part, text, whole_number


class Commit(Value, frozen=True):
    snapshot_id: str
    operation: str
    added_records: str
    total_records: str


@facet(Place.DATASET, "version", recurs=False)
def VERSION(body: Json, reading: Reading) -> str:
    return text(body.get("datasetVersion"))


@facet(Place.DATASET, "icebergCommitReport", recurs=False)
def COMMIT(body: Json, reading: Reading) -> Commit:
    counts = (whole_number(part(body, "commitMetrics", key)) for key in ("addedRecords", "totalRecords"))
    return Commit(whole_number(body.get("snapshotId")), text(body.get("operation")).lower(), *counts)


@facet(Place.DATASET, "icebergScanReport", recurs=False)
def SCANNED_SNAPSHOT(body: Json, reading: Reading) -> str:
    return whole_number(body.get("snapshotId"))


@facet(Place.DATASET, "outputStatistics", "inputStatistics", recurs=False)
def ROW_COUNT(body: Json, reading: Reading) -> str:
    count = whole_number(body.get("rowCount"))
    return "" if count.startswith("-") else count  # drivers give -1 for "unknown"
