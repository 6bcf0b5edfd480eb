"""Page one's sentences, in the cases where a stock phrase would be untrue."""

from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from tests.support.events import (
    STREAMING,
    VIEW,
    dataset_event,
    hour,
    lifecycle,
    materialized,
    pipeline,
    run,
    table,
    versioned,
)
from tests.support.lakes import Lake, rows
from tests.support.metadata import commit, import_table
from tests.support.pdfs import pages_of

CASES = {
    "a source": ([dataset_event(1, materialized("gold", "seed"))], (), "It is a dbt seed (reported)."),
    "no inputs": (
        run("make1", 1, (), "gold"),
        (),
        "recorded as feeding that write. The job that wrote it reported no inputs.",
    ),
    "bounded": (
        run("load1", 1, "raw", "gold") + run("merge1", 5, "gold", "gold"),
        ("--since", hour(4)),
        "No other dataset feeds it in the writes that were followed. The job that wrote it reported no other inputs.",
    ),
    "a view": (
        run("define1", 1, "raw", table("gold", datasetType=VIEW)),
        (),
        "This is a view, which holds no data of its own",
    ),
    "an ended stream": (
        run("flow1", 1, "raw", "gold", job_facets=STREAMING),
        (),
        "01:00:00 UTC to 2026-03-01 01:10:00 UTC.",
    ),
    "a running stream": (
        run("flow1", 1, "raw", "gold", job_facets=STREAMING),
        ("--at", hour(1.1)),
        "UTC on, and no end by this time.",
    ),
    "dropped": (
        [*pipeline(), dataset_event(5, table("gold", lifecycleStateChange=lifecycle("DROP")))],
        (),
        "; it was then dropped at 2026-03-01 05:00:00 UTC.",
    ),
    "all pinned": (
        run("make1", 1, (), versioned("raw", "1")) + run("sum1", 2, versioned("raw", "1"), "gold"),
        (),
        "Each job along the way named the version that it read.",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_page_one_says_what_happened(home, case):
    events, options, sentence = CASES[case]
    home.ingest(events)
    assert sentence in pages_of(home.report("gold", *options))[0]


def test_page_one_says_when_the_limit_hid_the_inputs(home, settings):
    settings.CUSTODY_MAX_VERSIONS = 1
    home.ingest(pipeline())
    assert "that were followed. The walk reached its limit before any input." in pages_of(home.report("gold"))[0]


def test_page_one_gives_no_job_and_no_fact_for_a_snapshot_that_no_run_wrote(home):
    home.ingest(run("make1", 1, (), "gold"))
    import_table(home, "gold", commit(1, 1.1, run="make1"), commit(2, 5), commit(3, 9, "replace"))
    first = pages_of(home.report("gold", "--at", hour(6)))[0]
    assert "no run or person accounts for it" in first
    assert "The job that wrote it" not in first
    assert "Known only up to the date of an imported file: 1 Iceberg table." in first
    assert "its unknown writer marks it as a compaction" in pages_of(home.report("gold"))[0]


def test_page_one_says_when_a_tables_latest_reading_is_old(home, tmp_path):
    Lake(tmp_path / "lake").register(home).create("sales.orders", rows(1))
    home.run("sync")
    told = "For 1 Iceberg table, no reading is on record in the day before"
    assert told not in pages_of(home.report("sales.orders"))[0]
    with time_machine.travel(datetime.now(UTC) + timedelta(days=3)):
        assert told in pages_of(home.report("sales.orders"))[0]
