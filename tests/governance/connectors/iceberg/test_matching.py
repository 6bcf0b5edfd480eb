"""Which of the datasets that events name a table is."""

import json
from datetime import UTC, datetime

from governance.connectors.iceberg.matching import names_of_location
from tests.support.events import run, table
from tests.support.lakes import Lake, rows

ORDERS = "sales.orders"


def matches(home, *catalog, status=0):
    answers = json.loads(home.run("sync", *catalog, "--json", status=status).out)
    return [(each["matched"], each["state"]) for answer in answers for each in answer["tables"]]


def load(home, orders, output):
    """A run that stamps its commit, and reports `output`."""
    start = datetime.now(UTC).isoformat()
    orders.append(rows(1), snapshot_properties={"openlineage.run-id": "load1"})
    home.ingest(run("load1", start, "crm", output, end=datetime.now(UTC).isoformat()))


def writers(home, name):
    evidence = home.evidence(name)
    return [(each["run_id"], bool(each["snapshot_id"])) for each in evidence.rows("versions", name)]


def test_a_table_is_matched_by_name_once_the_settings_spell_it_as_events_do(home, lake):
    load(home, lake.create(ORDERS), table(f"lake.{ORDERS}", "trino://example.com:8080"))
    assert matches(home) == [("none", "read")]
    assert writers(home, f"lake.{ORDERS}") == [("load1", False)]

    home.run("catalog", "change", "lake", "--namespace=trino://example.com:8080", "--prefix=lake.")
    assert matches(home) == [("name", "read")]
    assert writers(home, f"lake.{ORDERS}") == [("load1", True)]
    assert matches(home) == [("name", "unchanged")]


def test_a_table_is_matched_by_location_whether_its_events_come_before_or_after(home, lake):
    early, late = lake.create("sales.early"), lake.create("sales.late", rows(1))
    paths = [each.location().removeprefix("file://") for each in (early, late)]
    load(home, early, table(paths[0], "file"))
    assert matches(home) == [("location", "read"), ("none", "read")]
    assert writers(home, "sales.early") == [("load1", True)]

    now = datetime.now(UTC).isoformat()
    home.ingest(run("sum1", now, table(paths[1] + "/", "file"), "gold", end=now))
    assert matches(home) == [("location", "unchanged"), ("location", "read")]
    (version,) = home.evidence("gold").rows("versions", "sales.late")
    assert version["snapshot_id"] == str(late.current_snapshot().snapshot_id)


def test_a_location_that_two_tables_share_is_given_to_neither(home, lake):
    one = lake.create("sales.one", rows(1))
    lake.create("sales.two", rows(2), location=one.location())
    home.ingest(run("sum1", 1, table(one.location().removeprefix("file://"), "file"), "gold"))
    assert matches(home) == [("contested", "read")] * 2
    assert [len(home.show(each)["snapshots"]) for each in ("sales.one", "sales.two")] == [1, 1]


def test_two_catalogs_tables_of_one_name_are_not_taken_for_a_table_made_again(home, lake, tmp_path):
    lake.create(ORDERS, rows(1))
    Lake(tmp_path / "staging", "staging").register(home, "--namespace=iceberg://lake").create(ORDERS, rows(2))
    assert "Another table has its dataset's name" in home.run("sync", status=1).out
    assert [each["dropped"] for each in home.show(ORDERS)["tables"]] == [False]


def test_a_location_is_known_by_each_spelling_of_its_store_and_by_no_parent():
    names = names_of_location("s3a://bucket/warehouse/orders/")
    assert {("s3://bucket", "warehouse/orders"), ("s3a://bucket", "/warehouse/orders")} <= set(names)
    assert {each.name.strip("/") for each in names} == {"warehouse/orders"}
    assert names_of_location("s3://bucket/") == []
