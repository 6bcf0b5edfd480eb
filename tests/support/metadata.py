"""Short ways to write an Iceberg table's metadata. Times are hours after the start of 2026-03-01."""

import json
from datetime import datetime

from tests.support.events import NAMESPACE, hour


def milliseconds(hours):
    return round(datetime.fromisoformat(hour(hours)).timestamp() * 1000)


def commit(number, time, operation="append", *, added=1, total=None, parent="previous", run=None, **summary):
    """Unless told otherwise, snapshot N follows N - 1 and holds N rows."""
    counts = {"added-records": str(added), "total-records": str(number if total is None else total)}
    return {
        "snapshot-id": number,
        "parent-snapshot-id": (number - 1 or None) if parent == "previous" else parent,
        "timestamp-ms": milliseconds(time),
        "summary": {"operation": operation, **counts, **({"openlineage.run-id": run} if run else {}), **summary},
    }


def import_table(home, name, *snapshots, log=None, uuid="a", updated=None, namespace=NAMESPACE, **more):
    """`log` lists when each snapshot became current, as (time, id)."""
    changes = [(each["timestamp-ms"], each["snapshot-id"]) for each in snapshots]
    changes = changes if log is None else [(milliseconds(time), number) for time, number in log]
    document = {
        "format-version": 2,
        "table-uuid": uuid,
        "last-updated-ms": changes[-1][0] if updated is None else milliseconds(updated),
        "current-snapshot-id": changes[-1][1] if changes else snapshots[-1]["snapshot-id"],
        "snapshots": snapshots,
        "snapshot-log": [{"timestamp-ms": time, "snapshot-id": number} for time, number in changes],
    }
    return home.run(
        "import", "iceberg", home.file(json.dumps(document | more), ".json"), "--namespace", namespace, "--name", name
    )
