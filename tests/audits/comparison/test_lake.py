import time
from datetime import UTC, datetime

import pytest

from tests.support.changes import changes
from tests.support.events import event, table
from tests.support.lakes import NAMESPACE, Lake, rows


def now():
    """Apart from what comes before and after, though Iceberg counts in milliseconds."""
    time.sleep(0.002)
    moment = datetime.now(UTC).isoformat()
    time.sleep(0.002)
    return moment


@pytest.mark.parametrize("how", ["overwrite", "append"])
def test_the_commit_that_repeats_rows_is_named_on_real_tables_that_are_rebuilt_or_that_grow(home, how):
    """Silver keeps even ids. From the commit c3c3 on, a join repeats those that end in 0."""
    lake = Lake(home.scratch / "lake")
    orders, silver = lake.create("sales.orders", rows(*range(1000))), lake.create("sales.silver", rows(1))
    ends, times = [[table(f"sales.{name}", NAMESPACE)] for name in ("orders", "silver")], []
    for number, commit in enumerate(["a1a1", "a1a1", "b2b2", "c3c3", "d4d4"]):
        first, last = 1000 + 10 * number, 1010 + 10 * number
        orders.append(rows(*range(first, last)))
        told = {"job_facets": {"sourceCodeLocation": {"version": commit}}}
        started = event(f"join{number}", "START", now(), *ends, **told)
        rebuilds = how == "overwrite" or not number
        ids = range(0 if rebuilds else first, last, 2)
        joined = rows(*ids, *(each for each in ids if each % 10 == 0 and commit >= "c3c3"))
        (silver.overwrite if rebuilds else silver.append)(
            joined, snapshot_properties={"openlineage.run-id": f"join{number}"}
        )
        home.ingest(started, event(f"join{number}", "COMPLETE", now(), *ends, **told))
        times.append(now())
    lake.register(home)
    home.run("sync")
    found = changes(home, "sales.silver", "--from", times[0])
    total = {"overwrite": 525 + 105, "append": 525 + 2}[how]
    assert found.differences("sales.silver", "rows") == [("rows", "changed", None, "505", str(total))]
    turns = [(each["value"], each["stands_out"]) for each in found.one("sales.silver", "code")["turns"]]
    assert turns == [("b2b2", False), ("c3c3", True), ("d4d4", False)]
